/** The dialog in which a game is set up: its settings, who takes which seat, and who throws the dice. */

import { useState } from "preact/hooks";
import { useGame } from "../files/game";
import { SeatDisc, seatsOf } from "../table/seats";
import type { Sitting } from "../table/sitting";
import { Button, Select } from "../ui/controls";
import { Dialog } from "../ui/dialog";

export function NewGame({ sitting, onClose }: { sitting: Sitting; onClose(): void }) {
  const game = useGame();
  const last = sitting.kept.value.seating;
  const known = game.outline.value?.settings ?? [];
  const [settings, setSettings] = useState(last.setup.size ? {} : last.setup.settings);
  const [computers, setComputers] = useState(last.computers);
  const [ownDice, setOwnDice] = useState(last.own_dice);
  const players = Number(settings.players ?? known[0]?.value ?? sitting.turn.value?.players ?? 2);

  const begin = (event: SubmitEvent) => {
    event.preventDefault();
    const changed = known.flatMap(({ name, value }) =>
      (settings[name] || value) === value ? [] : [[name, settings[name]]],
    );
    const setup = { ...game.setup, settings: Object.fromEntries(changed) };
    sitting.begin({ setup, computers: computers.filter((seat) => seat <= players), own_dice: ownDice });
    onClose();
  };
  const [count, ...others] = known;
  return (
    <Dialog title="A new game" onClose={onClose}>
      <form onSubmit={begin} class="new-game">
        {count && count.values.length > 1 && (
          <Select
            label="Players"
            value={`${players}`}
            options={count.values.map((each) => [each, each])}
            onChange={(value) => setSettings({ ...settings, players: value })}
          />
        )}
        {seatsOf(players).map((seat) => (
          <div class="seat" key={seat}>
            <SeatDisc seat={seat} />
            <Select
              label={`Player ${seat}`}
              value={computers.includes(seat) ? "computer" : "person"}
              options={[
                ["person", "A person"],
                ["computer", "The computer"],
              ]}
              onChange={(value) =>
                setComputers([...computers.filter((other) => other !== seat), ...(value === "computer" ? [seat] : [])])
              }
            />
          </div>
        ))}
        <label class="check">
          <input type="checkbox" checked={ownDice} onChange={() => setOwnDice(!ownDice)} />
          Let me pick what dice and open draws show
        </label>
        {others.length > 0 && (
          <details open={others.some(({ name }) => name in settings)}>
            <summary>Settings</summary>
            {others.map(({ name, label, value, values }) => (
              <label class="select" key={name}>
                <span>{label}</span>
                <input
                  list={`values-${name}`}
                  value={settings[name] ?? value}
                  onInput={(event) => setSettings({ ...settings, [name]: event.currentTarget.value })}
                />
                <datalist id={`values-${name}`}>
                  {values.map((each) => (
                    <option key={each} value={each} />
                  ))}
                </datalist>
              </label>
            ))}
          </details>
        )}
        <div class="dialog-foot">
          <Button onClick={onClose}>Cancel</Button>
          <button type="submit" class="button primary">
            Begin
          </button>
        </div>
      </form>
    </Dialog>
  );
}
