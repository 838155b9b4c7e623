"""A desktop app that indexes a folder, with progress and Cancel, and searches it as you draw.

desktop.py INDEX [FOLDER]. `pyinstaller --windowed desktop.py` makes it an app that needs no Python.
"""

import io
import sys
import threading
import tkinter as tk
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tkinter import filedialog, ttk

import sbsr

HITS, SIDE = 6, 150
POLL_MS = 50


class App(tk.Tk):
    """Only the main thread touches Tk. Other threads call sbsr, and `later` brings their results back."""

    def __init__(self, index):
        super().__init__()
        self.index, self.threads, self.cancel = index, ThreadPoolExecutor(), threading.Event()
        self.counts, self.strokes, self.asked = None, [], None
        self.title("Find a model")
        self.protocol("WM_DELETE_WINDOW", self.close)

        top = ttk.Frame(self, padding=8)
        top.pack(fill="x")
        self.choose = ttk.Button(top, text="Add folder…", command=lambda: self.add(filedialog.askdirectory()))
        self.stop = ttk.Button(top, text="Cancel", command=self.cancel.set, state="disabled")
        self.bar = ttk.Progressbar(top)
        self.choose.pack(side="left")
        self.stop.pack(side="right")
        self.bar.pack(fill="x", expand=True, padx=8)
        self.status = ttk.Label(self, padding=8, text=f"{len(index)} models. Draw one; right-click to clear.")
        self.status.pack(side="bottom", fill="x")

        body = ttk.Frame(self, padding=(8, 0))
        body.pack(fill="both")
        self.paper = tk.Canvas(body, width=2 * SIDE + 50, height=2 * SIDE + 50, background="white")
        self.paper.grid(row=0, column=0, rowspan=2)
        self.paper.bind("<Button-1>", lambda event: self.strokes.append([(event.x, event.y)]))
        self.paper.bind("<B1-Motion>", self.draw)
        self.paper.bind("<ButtonRelease-1>", self.search)
        for button in "<Button-2>", "<Button-3>":  # The right one is number 2 on macOS.
            self.paper.bind(button, self.clear)
        self.cards = [ttk.Label(body, compound="top", width=18, anchor="center") for _ in range(HITS)]
        for number, card in enumerate(self.cards):
            card.grid(row=number // 3, column=1 + number % 3, padx=4)

    def later(self, future, finish):
        if self.counts:
            done, total = self.counts
            self.bar.configure(value=done, maximum=total or 1)
            self.status.configure(text=f"Indexing: {done} of {total} files")
        if not future.done():
            self.after(POLL_MS, self.later, future, finish)
        elif isinstance(future.exception(), sbsr.Error):
            self.status.configure(text=str(future.exception()))
        else:
            finish(future.result())

    def add(self, folder):
        def sync():
            try:
                return self.index.sync(folder, progress=note, cancel=self.cancel)
            finally:
                self.counts = None

        def note(done, total):
            self.counts = done, total

        if folder:
            self.cancel.clear()
            self.indexing = self.threads.submit(sync)
            self.later(self.indexing, self.show_report)
            self.show_buttons()

    def show_buttons(self):
        busy = not self.indexing.done()
        self.choose.configure(state="disabled" if busy else "normal")
        self.stop.configure(state="normal" if busy else "disabled")
        if busy:
            self.after(POLL_MS, self.show_buttons)

    def show_report(self, report):
        self.bar.configure(value=0)
        counts = f"{len(self.index)} models: {report.added} added, {len(report.failures)} failed."
        self.status.configure(text=counts + " Cancelled; add the folder again to go on." * report.cancelled)

    def draw(self, event):
        self.paper.create_line(self.strokes[-1][-1], (event.x, event.y), width=2, capstyle="round")
        self.strokes[-1].append((event.x, event.y))

    def clear(self, _):
        self.strokes = []
        self.paper.delete("all")

    def search(self, _):
        def find(strokes):
            self.index.refresh()  # To see what a scan has committed so far.
            hits = self.index.search(sbsr.Sketch.from_strokes(strokes), k=HITS)
            return [(hit.path.name, self.index.picture(hit.id, SIDE)) for hit in hits]

        self.asked = asked = self.threads.submit(find, [stroke.copy() for stroke in self.strokes])
        self.later(asked, lambda found: asked is self.asked and self.show_hits(found))

    def show_hits(self, found):
        for card, (name, picture) in zip(self.cards, found, strict=False):
            picture.save(png := io.BytesIO(), "PNG")
            card.picture = tk.PhotoImage(data=png.getvalue())  # Tk keeps no reference of its own.
            card.configure(text=name, image=card.picture)

    def close(self):
        self.cancel.set()
        self.threads.shutdown(cancel_futures=True)
        self.destroy()


if __name__ == "__main__":
    with sbsr.Index.open(sys.argv[1] if sys.argv[1:] else Path.home() / "models.sbsr", create=True) as index:
        app = App(index)
        app.add(sys.argv[2] if sys.argv[2:] else None)
        app.mainloop()
