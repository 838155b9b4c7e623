"""How well spoken commands are heard: people's speech, and synthesised speech for the other commands.

SBSR_DATA=... python -m bench.air_voice
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from sbsr.board import Command
from sbsr.board.voice import Listener

VOICES = ["en-us", "en-us+f3", "en-us+m3", "en-gb"]


def recordings(folder, half):
    """The (word, path) of one half of the speakers. Half 0 chose the tolerance."""
    for path in sorted(Path(folder).glob("*/*.wav")):
        speaker = re.search(r"[0-9a-f]{8}|^\d+", path.name)[0]
        if int(speaker, 16) % 2 == half:
            yield path.parent.name, path


def tally(listener, clips):
    """For commands, whether each was heard as itself; for other words and silence, whether as any."""
    results = {"commands heard": [], "other words taken for one": [], "silences taken for one": []}
    for word, path in clips:
        heard = list(listener.from_wav(path))
        if word in set(Command):
            results["commands heard"].append(heard == [word])
        else:
            results[f"{'silences' if word == '_silence_' else 'other words'} taken for one"].append(
                bool(heard)
            )
    return results


def synthesise(phrase, path, voice="en-us"):
    subprocess.run(["espeak-ng", "-v", voice, "-s", "140", "-w", path, phrase], check=True)
    return path


def main():
    listener = Listener()
    for half, name in enumerate(["first half", "second half"]):
        results = tally(listener, recordings(Path(os.environ["SBSR_DATA"]) / "air/speech", half))
        print(f"{name}: " + ", ".join(f"{sum(hits)} of {len(hits)} {what}" for what, hits in results.items()))
    with tempfile.TemporaryDirectory() as folder:
        for voice in VOICES:
            clips = ((command, synthesise(command, Path(folder) / "clip.wav", voice)) for command in Command)
            heard = tally(listener, clips)["commands heard"]
            missed = [command.value for command, hit in zip(Command, heard, strict=True) if not hit]
            print(f"espeak-ng {voice}: {sum(heard)} of {len(heard)} heard; missed {missed}")


if __name__ == "__main__":
    main()
