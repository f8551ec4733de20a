/** What stands at the top of every screen. */

import { Moon, Sun, Unplug } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { connection } from "../channel/channel";
import { IconButton } from "../ui/controls";
import { Notice } from "../ui/states";
import { isDark, switchTheme } from "../ui/theme";

const MILLISECONDS_BEFORE_WARNING = 900;

/** A die whose pips make a tick. */
export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
      <rect width="24" height="24" rx="6" />
      <circle cx="6.3" cy="12.6" r="2" />
      <circle cx="10.2" cy="16.5" r="2" />
      <circle cx="14" cy="12" r="2" />
      <circle cx="17.7" cy="7.5" r="2" />
    </svg>
  );
}

export function ThemeButton() {
  return isDark.value ? (
    <IconButton icon={Sun} label="Use light colours" onClick={switchTheme} />
  ) : (
    <IconButton icon={Moon} label="Use dark colours" onClick={switchTheme} />
  );
}

export function Offline({ action }: { action?: ComponentChildren }) {
  const [isOverdue, setOverdue] = useState(false);
  const isAway = !connection.value;
  useEffect(() => {
    const timer = setTimeout(() => setOverdue(isAway), isAway ? MILLISECONDS_BEFORE_WARNING : 0);
    return () => clearTimeout(timer);
  }, [isAway]);
  if (!isAway || !isOverdue) return null;
  return (
    <div class="banner">
      <Notice tone="bad" icon={Unplug} action={action}>
        <strong>The studio has stopped.</strong> Your edits are kept, and you can go on typing. Start it again with{" "}
        <code>ruleproof studio</code>, and open the address that it prints.
      </Notice>
    </div>
  );
}
