// The panel beside the list: its tabs, the paper, the tools that both tabs share, and the example.

import { edits } from "./board.js";
import { setPen, trace } from "./canvas.js";
import { $, onClick, setPressed, setText, setUsable } from "./dom.js";
import { lift } from "./drawing.js";
import { go, leave } from "./navigation.js";
import { Pen } from "./pen.js";
import { showPicture } from "./pictures.js";
import { activeTab, state, update, watch } from "./state.js";

function showTab(tab) {
  if (state.place.tab !== tab || state.place.example) go({ tab, example: null, duplicates: false });
}

export function startDesk() {
  const pen = new Pen($("sheet"), (context) => {
    setPen(context, "ink", 6);
    for (const stroke of state.paper.now.strokes) trace(context, stroke);
  });
  watch(({ paper }) => [paper], pen.repaint);

  onClick({
    "paper-tab": () => showTab("paper"),
    "board-tab": () => showTab("board"),
    back: () => leave({ example: null }),
    pen: () => update({ erasing: false }),
    eraser: () => update({ erasing: !state.erasing }),
    ...edits,
  });

  watch(
    ({ place }) => [place.tab, place.example, activeTab()],
    ({ place: { tab, example } }) => {
      lift(); // A canvas that is hidden under the pen never hears of its release.
      $("desk").dataset.tab = tab;
      $("desk").hidden = !activeTab();
      $("example").hidden = !example;
      $("refusal").hidden = Boolean(activeTab() || example);
      setText($("refused"), `This index does not take ${tab === "paper" ? "2D" : "3D"} sketches`);
      for (const name of ["paper", "board"]) setPressed($(`${name}-tab`), name === tab);
    },
  );

  watch(
    (state) => [state[state.place.tab], state.erasing, state.tracking, Boolean(state.gesture)],
    ({ place, erasing, tracking, gesture }) => {
      const { now, past, future } = state[place.tab];
      const unfinished = Boolean(gesture || tracking?.trail.length);
      $("desk").dataset.blank = !now.strokes.length && !tracking;
      $("desk").dataset.erasing = erasing;
      setPressed($("pen"), !erasing);
      setPressed($("eraser"), erasing);
      setUsable($("undo"), unfinished || past.length > 0);
      setUsable($("redo"), future.length > 0);
      setUsable($("clear"), unfinished || now.strokes.length > 0);
    },
  );

  watch(
    ({ place, listing }) => [place.example, listing],
    ({ place: { example }, listing }) => {
      const model = example?.model ?? (listing?.query && { picture: listing.query, thumbnail: listing.query });
      setText($("example-name"), example?.model?.name ?? example?.name ?? "");
      $("example-picture").hidden = !model;
      if (model) showPicture($("example-picture"), model);
    },
  );
}
