/** Light or dark: as the system says, until the user picks one. */

import { computed, effect, signal } from "@preact/signals";
import { stored } from "./stored";

const system = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(system.matches);
system.addEventListener("change", () => {
  systemIsDark.value = system.matches;
});

const picked = stored<"light" | "dark" | "system">(localStorage, "theme", "system");

export const isDark = computed(() => (picked.value === "system" ? systemIsDark.value : picked.value === "dark"));

export function switchTheme(): void {
  picked.value = isDark.value !== systemIsDark.value ? "system" : isDark.value ? "light" : "dark";
}

effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});
