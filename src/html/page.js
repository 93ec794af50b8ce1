// Draws the report that page.c has put in #data. Only the rows and cycles in view are in the
// document, so a large program costs no more than a small one. Source text only becomes text nodes.
"use strict";

const ROW_HEIGHT = 22, GUTTER = 56, CYCLE_WIDTH = 16, LANE_HEIGHT = 54, RULER_HEIGHT = 16;
const LISTED_LOOPS = 4; // under each routine's name; the timeline offers them all
const MOVED = 1, REWRITTEN = 2, ADDED = 4, DROPPED = 8;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sides = data.lines.map((_, side) => side);
const lastSide = sides.length - 1;
const sideNames = lastSide ? ["before", "after"] : [""];
const ranked = [...data.routines].sort((a, b) => b.cost - a.cost);
const notesByRow = new Map();

// A place is {side, row}, with the `timing` of a cell of the timeline if that is what was meant.
const state = {routine: null, paths: [], chosen: null, pointed: null};

// ---- Words

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const span = (className, ...children) => element("span", className, ...children);
const number = (value) => value.toLocaleString("en-US");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const stalled = (timing) => timing.stalls.reduce((sum, stall) => sum + stall.cycles, 0);
const lineAt = ({side, row}) => data.lines[side][data.rows[row][side]];
const loopsOf = (routine) => data.loops.filter((loop) => data.routines[loop.routine] === routine);
const isInstruction = (line) => line?.cycle !== undefined;
const causeClass = (cause) => `cause cause-${data.causes[cause].letter}`;
const chip = (cause, text = "") => span(`chip ${causeClass(cause)}`, text + data.causes[cause].letter);

function change(totals, field) {
  const [before, after] = [totals[0][field], totals[lastSide][field]];
  const mark = field === "cycles" && totals.some((total) => total.estimate) ? "~" : "";
  return mark + (before === after ? number(after) : `${number(before)} → ${number(after)}`);
}

function spelling(line) {
  if (!isInstruction(line)) return line.code;
  return line.code.replace(/^(\S+)\s+/, (_, mnemonic) => `${mnemonic.padEnd(6)} `);
}

// [the sign in the margin, the class, the words]
function marking(line, side) {
  if (line.marks & DROPPED) return ["-", "dropped", "dropped"];
  if (line.marks & ADDED) return ["+", "added", line.partner === undefined ? "added" : "a copy"];
  const sign = side ? ">" : "<";
  if (line.marks === MOVED) return [sign, "moved", "moved"];
  if (line.marks & MOVED) return [`${sign}!`, "rewritten", "moved and rewritten"];
  return line.marks & REWRITTEN ? ["!", "rewritten", "rewritten"] : ["", "", ""];
}

// ---- The summary

function figure(name, text, remark = "", tone = "") {
  return element("div", "", span("quiet", name), element("b", "", text), span(tone, remark));
}

function totalFigure(name, field) {
  const before = data.totals[0][field], growth = data.totals[lastSide][field] - before;
  const percent = Math.round(100 * Math.abs(growth) / before);
  const remark = before && percent ? `${growth < 0 ? "−" : "+"}${percent}%` : "";
  return figure(name, change(data.totals, field), remark, growth < 0 ? "good" : "bad");
}

function showSummary() {
  document.title = byId("title").textContent = data.title;
  document.body.classList.add(data.kind);
  const remarks = [...data.remarks];
  if (data.run) {
    byId("figures").append(figure("cycles", number(data.run.cycles)),
                           figure("stalled", number(stalled(data.run))),
                           figure("instructions run", number(data.run.runs)));
    for (const stall of [...data.run.stalls].sort((a, b) => b.cycles - a.cycles))
      remarks.push([data.causes[stall.cause].name, `${count(stall.cycles, "cycle")} stalled`]);
  } else {
    byId("figures").append(totalFigure("cycles", "cycles"), totalFigure("stalled", "stalls"),
                           totalFigure("bytes", "bytes"));
    const estimate = data.totals.some((total) => total.estimate) ? "; ~ marks an estimate" : "";
    remarks.unshift(["totals", `each instruction once, with no jump taken${estimate}`]);
  }
  if (data.kind === "lint" && !data.findings.some((finding) => finding.kind === "hazard"))
    remarks.push(["hazards", "none found"]);
  for (const [heading, text] of remarks)
    byId("remarks").append(element("dt", "", heading), element("dd", "", text));
}

function showFindings() {
  byId("findings-part").hidden = !data.findings.length;
  const hazardsFirst = (a, b) => (b.kind === "hazard") - (a.kind === "hazard");
  for (const finding of [...data.findings].sort(hazardsFirst)) {
    const button = element("button", finding.kind, element("b", "", `${finding.place} `),
                           `${finding.kind}: ${finding.text}`);
    button.disabled = finding.row === undefined;
    button.addEventListener("click", () => {
      choose({side: lastSide, row: finding.row});
      byId("schedule").focus();
    });
    byId("findings").append(button);
  }
}

function showRoutines() {
  byId("cost-meaning").textContent =
      data.run ? "Cycles spent in the run." : "Cycles, and those of one iteration. The bar weighs loops by their trips.";
  ranked.forEach((routine, rank) => {
    const meter = element("div", "meter");
    meter.style.width = `${100 * routine.cost / (ranked[0].cost || 1)}%`;
    const cycles = data.run ? number(routine.cost) : change(routine.totals, "cycles");
    const option = element("div", "", element("div", "bar", element("code", "", routine.name),
                                              span("", cycles)), meter);
    for (const loop of data.run ? [] : loopsOf(routine).slice(0, LISTED_LOOPS))
      option.append(element("div", "bar loop quiet", span("", `loop ${loop.name}`), span("", loop.cycles.replace("->", "→"))));
    option.id = `routine-${rank}`;
    option.setAttribute("role", "option");
    option.addEventListener("click", () => openRoutine(routine));
    byId("routines").append(option);
  });
}

// ---- The schedule

function shareOfRun(run) {
  const bar = span("share");
  const parts = [["work", run.cycles - stalled(run)],
                 ...run.stalls.map((stall) => [causeClass(stall.cause), stall.cycles])];
  for (const [className, cycles] of parts) {
    bar.append(span(className));
    bar.lastChild.style.width = `${100 * cycles / state.routine.hottest}%`;
  }
  return bar;
}

function timingColumns(line) {
  if (data.run) {
    const run = line.run?.runs ? line.run : null;
    return [span("count", run ? number(run.runs) : ""), span("count", run ? number(run.cycles) : ""),
            run ? shareOfRun(run) : span("share")];
  }
  if (!isInstruction(line)) return [span("number"), span("waits")];
  const longest = [...line.stalls].sort((a, b) => b.cycles - a.cycles)[0];
  return [span("number", line.cycle),
          span("waits", longest ? chip(longest.cause, `+${stalled(line)} `) : "")];
}

function rowTag(row) {
  const notes = notesByRow.get(row) ?? [];
  for (const kind of ["hazard", "hint", "change", "advice", "offer", "hold", "loop"]) {
    const note = notes.find((other) => other.kind === kind);
    if (!note) continue;
    const rules = note.text.split("; ").map((text) => text.split(" ")[0]).join(", ");
    return span(`tag ${kind}`, kind === "change" ? rules : kind === "hold" ? "held" : kind);
  }
  return "";
}

function makeCell(side, row) {
  const line = lineAt({side, row}), cell = element("div", "cell");
  cell.setAttribute("role", "gridcell");
  cell.id = `cell-${side}-${row}`;
  if (line) {
    const [sign, className] = marking(line, side);
    cell.className += ` ${className} ${isInstruction(line) ? "" : "label"}`;
    Object.assign(cell.dataset, {side, item: data.rows[row][side]});
    cell.append(lastSide ? span("mark", sign) : "", span("number quiet", line.line),
                ...timingColumns(line),
                span("text", span("code", isInstruction(line) ? "  " : "", spelling(line)),
                     span("quiet", ` ${(line.comment ?? "").replace(/\s+/g, " ")}`)));
  } else {
    cell.append(span("text"));
  }
  if (side === lastSide) cell.append(rowTag(row));
  return cell;
}

function showColumns() {
  for (const side of sides) {
    const timing = data.run ? [span("count", "runs"), span("count", "cycles"), span("share")]
                            : [span("number", "cycle"), span("waits", "stall")];
    byId("columns").append(element("div", "cell", lastSide ? span("mark") : "", span("number", "line"),
                                   ...timing, span("text", `  ${sideNames[side]}`)));
  }
}

// Joins each moved or copied instruction that has an end in view to where it came from.
function drawLinks(first, end) {
  const middle = (row) => (row - state.routine.first + 0.5) * ROW_HEIGHT;
  const inView = (row) => row >= first && row < end;
  const paths = state.routine.links.filter((link) => inView(link.from) || inView(link.to)).map((link) => {
    const path = document.createElementNS(byId("links").namespaceURI, "path");
    const [from, to] = [middle(link.from), middle(link.to)];
    path.setAttribute("d", `M0 ${from}C${GUTTER / 2} ${from} ${GUTTER / 2} ${to} ${GUTTER} ${to}`);
    path.classList.toggle("copy", link.copy);
    Object.assign(path.dataset, {from: link.from, to: link.to});
    return path;
  });
  byId("links").replaceChildren(...paths);
}

function drawSchedule() {
  const {scrollTop, clientHeight} = byId("schedule"), routine = state.routine;
  const first = routine.first + Math.floor(scrollTop / ROW_HEIGHT);
  const end = Math.min(routine.end, first + Math.ceil(clientHeight / ROW_HEIGHT) + 1);
  const rows = [];
  for (let row = first; row < end; row++) {
    const made = element("div", "row", ...sides.map((side) => makeCell(side, row)));
    made.setAttribute("role", "row");
    made.setAttribute("aria-rowindex", row - routine.first + 1);
    made.style.top = `${(row - routine.first) * ROW_HEIGHT}px`;
    rows.push(made);
  }
  byId("sheet").replaceChildren(...rows);
  drawLinks(first, end);
  highlight();
}

// ---- The timeline

// Each side's instructions, with `start` the cycle at which each begins to wait.
function layOut(paths) {
  return paths.map((path) => {
    let clock = 0;
    return path.map((timing) => {
      const start = clock;
      clock += stalled(timing) + timing.work;
      return {timing, start, end: clock};
    });
  });
}

function stripCell(className, text, side, index, start, cycles) {
  const cell = element("div", className, text);
  Object.assign(cell.dataset, {side, index, item: state.paths[side][index].timing.item});
  Object.assign(cell.style, {left: `${start * CYCLE_WIDTH}px`, width: `${cycles * CYCLE_WIDTH}px`,
                             top: `${RULER_HEIGHT + side * LANE_HEIGHT}px`});
  return cell;
}

function drawTimeline() {
  const {scrollLeft, clientWidth} = byId("timeline");
  const first = Math.floor(scrollLeft / CYCLE_WIDTH), cells = [];
  const end = Math.min(state.length, first + clientWidth / CYCLE_WIDTH + 1);
  for (let cycle = first - first % 5; cycle < end; cycle += 5) {
    cells.push(element("div", "tick", cycle));
    cells.at(-1).style.left = `${cycle * CYCLE_WIDTH}px`;
  }
  state.paths.forEach((path, side) => path.forEach((entry, index) => {
    if (entry.end <= first || entry.start >= end) return;
    let clock = entry.start;
    for (const {cause, cycles} of entry.timing.stalls) {
      const {name, letter} = data.causes[cause];
      const fits = cycles * CYCLE_WIDTH > 8 * name.length;
      cells.push(stripCell(causeClass(cause), fits ? name : letter, side, index, clock, cycles));
      clock += cycles;
    }
    const mnemonic = data.lines[side][entry.timing.item]?.code.split(/\s/)[0] ?? "data";
    cells.push(stripCell("work", mnemonic, side, index, clock, entry.timing.work));
  }));
  byId("strips").replaceChildren(...cells);
  highlight();
}

function showLegend() {
  const entries = data.causes.map((cause, index) => {
    const sums = state.paths.map((path) => path.flatMap((entry) => entry.timing.stalls)
        .reduce((sum, stall) => sum + (stall.cause === index ? stall.cycles : 0), 0));
    if (!sums.some((sum) => sum)) return "";
    const entry = span("", chip(index), ` ${cause.name} `, span("quiet", [...new Set(sums)].join(" → ")));
    entry.title = `The instruction ${cause.summary}.`;
    return entry;
  });
  byId("legend").replaceChildren(...entries);
  if (!byId("legend").textContent) byId("legend").append(span("quiet", "No stalls."));
}

function openPath() {
  const loop = data.loops[byId("path").value], {first, end} = state.routine;
  const listing = (side) => data.rows.slice(first, end).map((row) => data.lines[side][row[side]])
      .filter(isInstruction);
  state.paths = layOut(loop ? loop.paths : sides.map(listing));
  state.length = Math.max(...state.paths.map((path) => path.at(-1)?.end ?? 0));
  byId("path-figures").textContent =
      (loop ? loop.text.replaceAll("->", "→") : "with no jump taken") + (data.run ? " (on the model, not from the run)" : "");
  byId("strips").style.width = `${state.length * CYCLE_WIDTH}px`;
  byId("timeline").scrollLeft = 0;
  showLegend();
  drawTimeline();
}

// ---- The instruction at hand

const placeAtHand = () => state.pointed ?? state.chosen;

// Its stalls: in the timeline's cell, in the run, or in the listing.
const timingAt = (place) => place.timing ?? lineAt(place)?.run ?? lineAt(place);

function highlight() {
  const place = placeAtHand(), line = place && lineAt(place);
  if (!line) return;
  const item = data.rows[place.row][place.side];
  const culprits = (timingAt(place).stalls ?? []).map((stall) => stall.culprit);
  for (const cell of document.querySelectorAll("[data-item]")) {
    const side = Number(cell.dataset.side), other = Number(cell.dataset.item);
    const own = side === place.side, stall = cell.classList.contains("cause");
    const twin = !own && (other === line.partner || data.lines[side][other]?.partner === item);
    cell.classList.toggle("current", own && other === item);
    cell.classList.toggle("culprit", own && !stall && other !== item && culprits.includes(other));
    cell.classList.toggle("twin", twin && !stall);
  }
  for (const path of byId("links").children)
    path.classList.toggle("lit", Number(path.dataset[place.side ? "to" : "from"]) === place.row);
}

function describeStall(stall, side) {
  const cause = data.causes[stall.cause], culprit = data.lines[side][stall.culprit];
  const words = element("p", "wait", chip(stall.cause), " ",
      element("b", "", `Waits ${count(stall.cycles, "cycle")}`), ` (${cause.name}): it ${cause.summary}.`);
  if (culprit)
    words.append(stall.register ? ` It waits for ${stall.register} from ` : " That is due to ",
                 element("code", "", culprit.code.replace(/\s+/, " ")),
                 ` at ${culprit.file}:${culprit.line}.`);
  if (!lastSide) words.append(span("quiet", ` Fix: ${cause.fix}`));
  return words;
}

function describeTiming(place, line) {
  const timing = timingAt(place);
  if (timing.runs !== undefined)
    return `runs ${count(timing.runs, "time")} in ${count(timing.cycles, "cycle")}` +
           (timing.taken ? `, taken ${count(timing.taken, "time")}` : "");
  const within = place.timing && data.loops[byId("path").value] ? " of an iteration" : "";
  return `issues in cycle ${timing.cycle}${within}${line.estimate ? " (an estimate)" : ""}`;
}

function describe(place) {
  const line = lineAt(place);
  if (!line) return [];
  const facts = [`line ${line.line} of ${line.context ?? line.file}`,
                 `$${line.address.toString(16).toUpperCase()}`];
  if (isInstruction(line)) facts.push(describeTiming(place, line));
  const twin = lastSide ? data.lines[1 - place.side][line.partner] : null;
  if (line.marks) facts.push(marking(line, place.side)[2]);
  const parts = [element("p", "", element("code", "", element("b", "", spelling(line)),
                                          ` ${line.comment ?? ""} `),
                         span("quiet", facts.join(" · ")))];
  if (isInstruction(line)) {
    const {stalls} = timingAt(place);
    parts.push(...stalls.map((stall) => describeStall(stall, place.side)));
    if (!stalls.length) parts.push(element("p", "quiet", "It waits for nothing."));
  }
  // Notes are about the last side, and about lines that it has dropped.
  const row = place.side === lastSide || !twin ? place.row : twin.row;
  for (const note of notesByRow.get(row) ?? [])
    if (place.side === lastSide || note.kind === "change" || note.kind === "hold")
      parts.push(element("p", "note", element("b", "", `${note.kind === "stall" ? "stays" : note.kind}: `),
                         note.text.replace(/^loop /, ""), span("quiet", note.fix ? ` Fix: ${note.fix}` : "")));
  return parts;
}

function showAtHand() {
  byId("detail").replaceChildren(...describe(placeAtHand()));
  highlight();
}

function scrollToShow(box, axis, start, size) {
  const room = axis === "scrollTop" ? box.clientHeight : box.clientWidth;
  box[axis] = Math.min(start, Math.max(box[axis], start + size - room));
}

function choose(place) {
  const routine = data.routines.find(({first, end}) => place.row >= first && place.row < end);
  if (routine !== state.routine) openRoutine(routine);
  Object.assign(state, {chosen: place, pointed: null});
  scrollToShow(byId("schedule"), "scrollTop", (place.row - routine.first - 2) * ROW_HEIGHT, 5 * ROW_HEIGHT);
  const entry = state.paths[place.side].find(({timing}) => timing.item === data.rows[place.row][place.side]);
  if (entry)
    scrollToShow(byId("timeline"), "scrollLeft", entry.start * CYCLE_WIDTH,
                 (entry.end - entry.start) * CYCLE_WIDTH);
  drawSchedule();
  drawTimeline();
  byId("schedule").setAttribute("aria-activedescendant", `cell-${place.side}-${place.row}`);
  showAtHand();
}

// What the schedule needs of a routine, found when it is first opened.
function survey(routine) {
  const rows = data.rows.slice(routine.first, routine.end);
  routine.hottest = rows.reduce((most, [item]) => Math.max(most, data.lines[0][item]?.run?.cycles ?? 0), 1);
  routine.links = data.lines[lastSide]
      .filter((line) => line?.marks & (MOVED | ADDED) && line.partner !== undefined)
      .map((line) => ({from: data.lines[0][line.partner].row, to: line.row, copy: !!(line.marks & ADDED)}))
      .filter((link) => [link.from, link.to].some((row) => row >= routine.first && row < routine.end));
}

function openRoutine(routine) {
  if (!routine.links) survey(routine);
  state.routine = routine;
  ranked.forEach((other, rank) => byId(`routine-${rank}`).setAttribute("aria-selected", other === routine));
  byId("routines").setAttribute("aria-activedescendant", `routine-${ranked.indexOf(routine)}`);
  byId("routine-name").textContent = routine.name;
  const totals = routine.totals;
  byId("routine-figures").textContent = `${routine.place} · ` + (data.run
      ? `${count(routine.cost, "cycle")} of the run`
      : `${change(totals, "cycles")} cycles, ${change(totals, "stalls")} stalled, ${change(totals, "bytes")} bytes`);

  const options = loopsOf(routine).map((loop) => new Option(`loop ${loop.name}`, data.loops.indexOf(loop)));
  byId("path").replaceChildren(new Option("the whole routine", -1), ...options);
  const rows = routine.end - routine.first;
  byId("sheet").style.height = byId("links").style.height = `${rows * ROW_HEIGHT}px`;
  byId("schedule").setAttribute("aria-rowcount", rows);
  byId("schedule").scrollTop = 0;
  openPath();
  const side = totals[lastSide].instructions ? lastSide : 0;
  const top = {side, row: routine.first - 1};
  const opens = (line) => data.run ? line.run?.cycles === routine.hottest : line.marks;
  choose(seek(top, 1, opens) ?? seek(top, 1, isInstruction));
}

// ---- Keys and the pointer

// The nearest line of the routine beyond a place, on its side, that `wanted` accepts.
function seek({side, row}, direction, wanted = () => true) {
  for (row += direction; row >= state.routine.first && row < state.routine.end; row += direction) {
    const line = lineAt({side, row});
    if (line && wanted(line)) return {side, row};
  }
  return null;
}

function leap({side}, row, direction) {
  const {first, end} = state.routine;
  return seek({side, row: Math.max(first, Math.min(end - 1, row)) + direction}, -direction);
}

function across(place, side) {
  if (side === place.side || side > lastSide) return null;
  const twin = data.lines[side][lineAt(place).partner];
  return twin ? {side, row: twin.row}
              : seek({side, row: place.row - 1}, 1) ?? seek({side, row: place.row}, -1);
}

function culpritOf(place) {
  const culprit = (timingAt(place).stalls ?? []).map((stall) => data.lines[place.side][stall.culprit])
      .find((line) => line);
  return culprit && {side: place.side, row: culprit.row};
}

function onScheduleKey(event) {
  const place = state.chosen, page = Math.floor(byId("schedule").clientHeight / ROW_HEIGHT) - 1;
  const isStop = (line) => lastSide ? line.marks : (line.run ?? line).stalls?.length;
  const moves = {
    ArrowDown: () => seek(place, 1),
    ArrowUp: () => seek(place, -1),
    PageDown: () => leap(place, place.row + page, 1),
    PageUp: () => leap(place, place.row - page, -1),
    End: () => leap(place, Infinity, 1),
    Home: () => leap(place, -Infinity, -1),
    ArrowLeft: () => across(place, 0),
    ArrowRight: () => across(place, 1),
    Enter: () => culpritOf(place),
    n: () => seek(place, 1, isStop),
    p: () => seek(place, -1, isStop),
  };
  if (!Object.hasOwn(moves, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  choose(moves[event.key]() ?? place);
}

function onRoutinesKey(event) {
  const rank = ranked.indexOf(state.routine);
  const next = {ArrowDown: rank + 1, ArrowUp: rank - 1, Home: 0, End: ranked.length - 1}[event.key];
  if (event.key === "Enter") byId("schedule").focus();
  if (!ranked[next]) return;
  event.preventDefault();
  openRoutine(ranked[next]);
  byId(`routine-${next}`).scrollIntoView({block: "nearest"});
}

function placeUnder(event) {
  const {side, item, index} = event.target.closest("[data-item]")?.dataset ?? {};
  const line = data.lines[side]?.[item];
  return line ? {side: Number(side), row: line.row, timing: state.paths[side][index]?.timing} : null;
}

function point(place) {
  const old = state.pointed;
  if (old?.row === place?.row && old?.side === place?.side && old?.timing === place?.timing) return;
  state.pointed = place;
  showAtHand();
}

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark"
                                  : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

function listen() {
  for (const box of [byId("schedule"), byId("timeline")]) {
    box.addEventListener("mousemove", (event) => point(placeUnder(event)));
    box.addEventListener("mouseleave", () => point(null));
    box.addEventListener("click", (event) => placeUnder(event) && choose(placeUnder(event)));
  }
  byId("schedule").addEventListener("scroll", drawSchedule);
  byId("timeline").addEventListener("scroll", drawTimeline);
  byId("schedule").addEventListener("keydown", onScheduleKey);
  byId("routines").addEventListener("keydown", onRoutinesKey);
  byId("path").addEventListener("change", openPath);
  new ResizeObserver(drawSchedule).observe(byId("schedule"));
  new ResizeObserver(drawTimeline).observe(byId("timeline"));
}

function start() {
  showSummary();
  byId("theme").addEventListener("click", toggleTheme);
  byId("empty").hidden = ranked.length > 0;
  byId("report").hidden = !ranked.length;
  if (!ranked.length) return;
  for (const note of [...data.findings, ...data.notes])
    notesByRow.set(note.row, [...notesByRow.get(note.row) ?? [], note]);
  document.querySelector(".two-sided").hidden = !lastSide;
  byId("stop-name").textContent = lastSide ? "change" : "stall";
  byId("lanes").append(...sideNames.map((name) => element("div", "", name)));
  byId("strips").style.height = `${RULER_HEIGHT + sides.length * LANE_HEIGHT}px`;
  showFindings();
  showRoutines();
  showColumns();
  openRoutine(ranked[0]);
  listen();
}

start();
