/** The row of tabs on the right, and the panel under it. A panel keeps its state while another is in front. */

import { BookOpen, ChartColumn, Dices, GitCompareArrows, LifeBuoy, Scale, SearchCheck } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { address, openPanel, PANELS, type Panel } from "../address";
import { connection } from "../channel/channel";
import type { Asked } from "../channel/use-call";
import { useGame } from "../files/game";
import { BookPanel } from "../panels/book";
import { ChangesPanel } from "../panels/changes";
import { FindingsPanel } from "../panels/findings";
import { ManualPanel } from "../panels/manual";
import { OddsPanel } from "../panels/odds";
import { PlayPanel } from "../panels/play";
import { QuestionsPanel } from "../panels/questions";
import { PlayOn, Sitting } from "../table/sitting";
import { moveFocus } from "../ui/controls";
import { Spinner } from "../ui/states";
import { capital } from "../ui/words";

const ICONS = {
  findings: SearchCheck,
  play: Dices,
  questions: Scale,
  changes: GitCompareArrows,
  odds: ChartColumn,
  book: BookOpen,
  manual: LifeBuoy,
};

interface Props {
  check: Asked<"Check">;
  openFinding: string | null;
  setOpenFinding(key: string): void;
}

export function Panels({ check, openFinding, setOpenFinding }: Props) {
  const game = useGame();
  const [sitting] = useState(() => new Sitting(game));
  const front = address.value.panel ?? "findings";
  const visited = useRef(new Set<Panel>()).current.add(front);

  const found = check.mistakes ? 0 : ((check.busy || check.stopped ? check.news : check.result)?.findings.length ?? 0);
  const unruled = game.outline.value?.questions.filter((each) => !each.ruling).length ?? 0;
  const badges: Partial<Record<Panel, ComponentChildren>> = {
    findings: found > 0 ? <span class="badge bad">{found}</span> : check.busy && connection.value > 0 && <Spinner />,
    questions: unruled > 0 && <span class="badge">{unruled}</span>,
  };
  const content = (panel: Panel) => {
    const active = panel === front;
    return {
      findings: () => <FindingsPanel check={check} openKey={openFinding} setOpenKey={setOpenFinding} />,
      play: () => <PlayPanel sitting={sitting} active={active} />,
      questions: () => <QuestionsPanel active={active} />,
      changes: () => <ChangesPanel active={active} />,
      odds: () => <OddsPanel active={active} />,
      book: () => <BookPanel active={active} faults={found} />,
      manual: () => <ManualPanel />,
    }[panel]();
  };
  return (
    <section class="panels" aria-label="What the rules do">
      <div role="tablist" onKeyDown={(event) => moveFocus(event, "[role=tab]", "ArrowLeft", "ArrowRight")?.click()}>
        {PANELS.map((panel) => {
          const Icon = ICONS[panel];
          return (
            <button
              type="button"
              role="tab"
              key={panel}
              id={`tab-${panel}`}
              aria-selected={panel === front}
              aria-controls={`panel-${panel}`}
              tabIndex={panel === front ? 0 : -1}
              onClick={() => openPanel(panel)}
            >
              <Icon />
              {capital(panel)}
              {badges[panel]}
            </button>
          );
        })}
      </div>
      <PlayOn.Provider value={sitting}>
        {PANELS.map((panel) => (
          <div
            role="tabpanel"
            key={panel}
            id={`panel-${panel}`}
            aria-labelledby={`tab-${panel}`}
            hidden={panel !== front}
          >
            {visited.has(panel) && content(panel)}
          </div>
        ))}
      </PlayOn.Provider>
    </section>
  );
}
