// Puts times in the visitor's zone, and says what each day's bar holds. It runs before page.js.
(() => {
  const language = document.documentElement.lang;
  // A visitor who speaks the page's language keeps their country's habits, such as a clock of 12 hours.
  const locale = navigator.languages.find((tag) => new RegExp(`^${language}-[A-Z]{2}$`).test(tag)) ?? language;
  const clock = new Intl.DateTimeFormat(locale, { hour: "numeric", minute: "2-digit", timeZoneName: "short" });
  const weekday = new Intl.DateTimeFormat(locale, { weekday: "short" });
  // Dates follow the catalogue, like those that the server writes.
  const words = document.body.dataset;
  const fill = (format, values) => format.replace(/\{(\w+)\}/g, (_, name) => values[name]);
  const date = (at) => fill(words.date, { day: at.getDate(), month: words.months.split(",")[at.getMonth()], year: at.getFullYear() });
  const moment = (at) => fill(words.dateTime, { date: date(at), time: clock.format(at) });
  const range = (start, end) => `${moment(start)} – ${date(start) === date(end) ? clock.format(end) : moment(end)}`;
  const tip = Object.assign(document.createElement("div"), { id: "tip", hidden: true, ariaHidden: "true" });

  function adapt(doc) {
    for (const time of doc.querySelectorAll("time[data-local]")) {
      const start = new Date(time.dateTime), end = time.dataset.local;
      time.textContent = end ? range(start, new Date(end)) : moment(start);
    }
    // The browser's own tooltip would cover ours.
    for (const title of doc.querySelectorAll(".days title")) {
      title.parentNode.dataset.says = title.textContent.replace(/.*\n/, "");
      title.remove();
    }
  }

  function point(event) {
    const days = event.target.closest?.(".days");
    tip.hidden = !days;
    if (!days) return;
    const box = days.getBoundingClientRect(), count = days.firstElementChild.viewBox.baseVal.width;
    const at = Math.max(0, Math.min(count - 1, Math.floor((event.clientX - box.left) / box.width * count)));
    const bar = [...days.querySelectorAll("rect")].findLast((rect) => rect.x.baseVal.value <= at);
    const day = new Date(`${days.dataset.today}T12:00`);
    day.setDate(day.getDate() + at + 1 - count);
    const says = bar.parentNode.dataset.says ?? (bar.matches(".up") ? days.dataset.quiet : words.noData);
    tip.replaceChildren(Object.assign(document.createElement("b"), { textContent: `${date(day)} (${weekday.format(day)})` }), says);
    const centre = box.left + (at + 0.5) * box.width / count, room = document.documentElement.clientWidth - tip.offsetWidth;
    const left = Math.max(8, Math.min(room - 8, centre - tip.offsetWidth / 2));
    tip.style.cssText = `left:${left}px;top:${box.top + scrollY - tip.offsetHeight - 2}px;--point:${centre - left}px`;
  }

  document.body.append(tip);
  addEventListener("pointermove", point);
  addEventListener("pointerdown", point);
  addEventListener("ajar:fresh", (event) => adapt(event.detail));
  addEventListener("ajar:lost", ({ detail: lost }) => {
    const [doubt] = words.doubt.split("{state}");
    lost.text = (lost.refused ? words.gone : words.offline).replace("{time}", moment(lost.reached));
    lost.title = document.title.startsWith(doubt) ? document.title : doubt + document.title;
  });
  adapt(document);
})();
