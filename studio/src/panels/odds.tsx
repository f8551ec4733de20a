/** The odds as charts, for one game or for several values of a setting. */

import { Download } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { useCall } from "../channel/use-call";
import { useGame } from "../files/game";
import { Button, IconButton, Select } from "../ui/controls";
import { download } from "../ui/download";
import { Paper } from "../ui/paper";
import { Obstacle, Spinner, Waiting } from "../ui/states";
import { isDark } from "../ui/theme";
import { classes, spaced } from "../ui/words";

const MILLISECONDS_AFTER_AN_EDIT = 900;
const PLAYERS = [
  ["random", "at random"],
  ["search", "as well as they can"],
  ["search,random", "only Player 1 well"],
] as const;

export function OddsPanel({ active }: { active: boolean }) {
  const game = useGame();
  const [play, setPlay] = useState("random");
  const [swept, setSwept] = useState({ name: "", values: "" });
  const sweep = swept.values ? `${swept.name}=${swept.values}` : swept.name;
  const revision = game.revision.value;
  const odds = useCall(
    "WorkOutOdds",
    { setup: game.setup, play, sweep },
    { revision, wanted: active, delay: MILLISECONDS_AFTER_AN_EDIT },
  );
  const page = odds.news?.html && (odds.busy || odds.stopped) ? odds.news : odds.result;
  const isOld = page !== odds.news && (odds.busy || odds.stopped || odds.mistakes);

  const dark = isDark.value;
  const style = useMemo(() => chartStyle(dark), [dark]);
  const settings = game.outline.value?.settings.filter(({ values }) => values.length > 1) ?? [];
  const questions = game.outline.value?.questions.filter(({ readings }) => readings.length > 1) ?? [];
  const pick = (name: string) =>
    setSwept({ name, values: settings.find((each) => each.name === name)?.values.join(", ") ?? "" });
  return (
    <>
      <div class="toolbar">
        <Select label="Players choose" value={play} options={PLAYERS} onChange={setPlay} />
        {settings.length + questions.length > 0 && (
          <Select
            label="Vary"
            value={swept.name}
            options={[
              ["", "nothing"],
              ...settings.map(({ name, label }) => [name, label] as const),
              ...questions.map(({ name }) => [name, `Reading: ${spaced(name)}`] as const),
            ]}
            onChange={pick}
          />
        )}
        {swept.values && (
          <input
            key={swept.name}
            class="values"
            aria-label="The values to try"
            defaultValue={swept.values}
            onChange={({ currentTarget: { value } }) => value.trim() && setSwept({ ...swept, values: value })}
          />
        )}
        <span class="gap" />
        <IconButton
          icon={Download}
          label="Download the figures as CSV"
          disabled={!page || Boolean(isOld)}
          onClick={() => download("odds.csv", page?.csv ?? "")}
        />
      </div>
      {odds.mistakes && !odds.busy && <Obstacle mistakes={odds.mistakes} again={odds.again} />}
      {page && (odds.busy || odds.stopped) && (
        <div class="toolbar muted" role="status">
          {odds.busy && <Spinner />}
          <span class="gap">{odds.busy ? `Playing… ${odds.news?.progress ?? ""}` : "Stopped."}</span>
          <Button look="quiet" onClick={odds.busy ? odds.stop : odds.again}>
            {odds.busy ? "Stop" : "Start again"}
          </Button>
        </div>
      )}
      {page ? (
        <div class={classes("fill", isOld && "stale")}>
          <Paper title="The odds" html={page.html} style={style} />
        </div>
      ) : (
        odds.busy && <Waiting>Playing the game many times… {odds.news?.progress}</Waiting>
      )}
    </>
  );
}

/** The studio's own letters and colours. */
function chartStyle(dark: boolean): string {
  const own = getComputedStyle(document.documentElement);
  const colour = (name: string) => own.getPropertyValue(name);
  const rules = [...document.styleSheets].flatMap((sheet) => (sheet.href ? [...sheet.cssRules] : []));
  const fonts = rules.filter((rule) => rule instanceof CSSFontFaceRule);
  return `${fonts.map((rule) => rule.cssText).join("")}
    :root { color-scheme: ${dark ? "dark" : "light"}; --ink: ${colour("--ink")}; --faint: ${colour("--muted")};
      --rule: ${colour("--line")}; --paper: ${colour("--surface")} }
    body { font: 14px/1.5 ${colour("--sans")}; margin: 16px auto 32px; padding: 0 20px }
    h1 { display: none } h2 { font: 600 18px ${colour("--serif")}; margin-top: 28px } body > p { display: inline }
    svg { font-size: 14px } .value { font-size: 14px }`;
}
