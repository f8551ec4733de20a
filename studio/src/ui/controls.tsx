/** Buttons, menus and rows of tabs. */

import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { classes } from "./words";

interface ButtonProps {
  icon?: LucideIcon;
  look?: "primary" | "quiet";
  title?: string;
  disabled?: boolean;
  onClick(): unknown;
  children: ComponentChildren;
}

export function Button({ icon: Icon, look, children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={classes("button", look)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  disabled?: boolean;
  onClick(): unknown;
}

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps) {
  return (
    <button type="button" class="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: readonly (readonly [value: string, text: string])[];
  onChange(value: string): void;
}

export function Select({ label, value, options, onChange }: SelectProps) {
  return (
    <label class="select">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([own, text]) => (
          <option key={own} value={own}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Arrow keys, Home and End move the focus among the elements of a group. Gives the one that has it then. */
export function moveFocus(
  event: KeyboardEvent,
  selector: string,
  back: string,
  forth: string,
): HTMLElement | undefined {
  const items = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
  const at = items.indexOf(document.activeElement as HTMLElement);
  const to = { [back]: Math.max(at, 0) - 1, [forth]: (at + 1) % items.length, Home: 0, End: -1 }[event.key];
  if (to === undefined) return undefined;
  event.preventDefault();
  items.at(to)?.focus();
  return items.at(to);
}

interface MenuProps {
  label: string;
  icon: LucideIcon;
  text?: string;
  side?: "left" | "right";
  children: ComponentChildren;
}

export function Menu({ label, icon: Icon, text, side = "right", children }: MenuProps) {
  const [isOpen, setOpen] = useState(false);
  const whole = useRef<HTMLDivElement>(null);
  const close = () => {
    setOpen(false);
    whole.current?.querySelector("button")?.focus();
  };
  useEffect(() => {
    if (!isOpen) return;
    whole.current?.querySelector<HTMLElement>("[role=menuitem]:enabled")?.focus();
    const leave = (event: Event) => whole.current?.contains(event.target as Node) || setOpen(false);
    const control = new AbortController();
    for (const kind of ["pointerdown", "focusin"]) addEventListener(kind, leave, { signal: control.signal });
    return () => control.abort();
  }, [isOpen]);
  const onKeyDown = (event: KeyboardEvent) =>
    event.key === "Escape" ? close() : moveFocus(event, "[role=menuitem]:enabled", "ArrowUp", "ArrowDown");
  return (
    <div class="menu" ref={whole}>
      <button
        type="button"
        class={classes("button quiet", !text && "icon")}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Icon />
        {text}
      </button>
      {isOpen && (
        <div role="menu" tabIndex={0} aria-label={label} class={side} onKeyDown={onKeyDown} onClick={close}>
          {children}
        </div>
      )}
    </div>
  );
}

export function MenuItem({ icon: Icon, keys, children, ...rest }: ButtonProps & { keys?: string }) {
  return (
    <button type="button" role="menuitem" tabIndex={-1} {...rest}>
      {Icon && <Icon />}
      <span>{children}</span>
      {keys && <kbd>{keys}</kbd>}
    </button>
  );
}
