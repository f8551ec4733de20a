for (const play of document.querySelectorAll(".play")) {
  const moments = [...play.querySelectorAll(".moment")];
  const slider = play.querySelector("input");
  const buttons = [...play.querySelectorAll("button")];
  const show = (wanted) => {
    const at = Math.max(0, Math.min(moments.length - 1, wanted));
    slider.value = at;
    moments.forEach((moment, number) => { moment.hidden = number !== at; });
    // A button that was really disabled would drop the keyboard's focus.
    for (const button of buttons) button.setAttribute("aria-disabled", !moments[at + Number(button.dataset.by)]);
  };
  for (const button of buttons) {
    button.addEventListener("click", () => show(Number(slider.value) + Number(button.dataset.by)));
    button.addEventListener("keydown", (event) => {
      const at = Number(slider.value);
      const wanted = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: moments.length }[event.key];
      if (wanted === undefined || event.altKey || event.metaKey || event.ctrlKey) return;
      event.preventDefault();
      show(wanted);
    });
  }
  slider.addEventListener("input", () => show(Number(slider.value)));
  play.querySelector(".controls").hidden = moments.length < 2;
  show(moments.length - 1);
}
