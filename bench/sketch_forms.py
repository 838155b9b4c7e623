"""How much of their NN do sketches keep when saved in other forms, or photographed?

python -m bench.sketch_forms INDEX DATA [--split validation] [--every N] [--forms NAME...]

Each of FORMS takes a clean grey drawing and a NumPy Generator, and returns the bytes of a file.
"""

import argparse
import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFilter

INKS = [(20, 60, 200), (220, 30, 30), (0, 140, 60), (255, 220, 0)]
PENS = [(0.1, 0.1, 0.12), (0.15, 0.2, 0.55), (0.4, 0.4, 0.42), (0.55, 0.55, 0.57)]  # black, blue, two pencils
TABLES = [(150, 100, 55), (200, 165, 115), (45, 40, 40), (130, 130, 135), (215, 215, 210)]
SHEET = (1188, 840)  # A4 at 4 pixels a millimetre


def encode(picture, kind="PNG", **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def on_transparent(clean, level):
    return encode(np.dstack([np.full_like(clean, level)] * 3 + [~clean]))


def palette(clean, rng):
    image = Image.fromarray(clean)
    image.putpalette(bytes(768))
    return encode(image, transparency=bytes(range(255, -1, -1)))


def tinted(clean, ink, paper):
    return encode(np.rint(ink + clean[..., None] / 255 * np.subtract(paper, ink)).astype(np.uint8))


def sideways(picture, kind="PNG", **options):
    """Stored a quarter turn round, with the EXIF tag that puts it right, as phones do."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encode(np.rot90(picture), kind, exif=exif, **options)


def place(clean, rng, size):
    """Lay a drawing on a sheet, and the sheet before a camera.

    Returns the sheet's ink (255 is full), and the perspective map from the photo to the sheet.
    """
    side = int(SHEET[1] * rng.uniform(0.55, 0.95))
    ink = Image.new("L", SHEET)
    corner = [int((length - side) * rng.uniform(0.3, 0.7)) for length in SHEET]
    ink.paste(Image.fromarray(~clean).resize((side, side), Image.Resampling.BICUBIC), corner)

    signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    turn = np.radians(rng.uniform(-6, 6))
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    seen = (signs * SHEET / 2 + rng.uniform(-35, 35, (4, 2))) @ rotation + rng.uniform(-35, 35, 2)
    seen = seen * size[0] / SHEET[0] * rng.uniform(0.75, 1.15) + np.divide(size, 2)
    on_sheet = (signs + 1) / 2 * SHEET
    equations = []
    for (x, y), (u, v) in zip(seen, on_sheet, strict=True):
        equations += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    return ink, tuple(np.linalg.solve(equations, on_sheet.ravel()))


def mottle(rng, cells, size):
    """Smooth noise of about unit strength, with `cells` (across, down) independent values."""
    noise = Image.fromarray(rng.standard_normal(cells[::-1], np.float32))
    return np.asarray(noise.resize(size, Image.Resampling.BILINEAR))[..., None]


def paper(rng):
    """Plain, lined or squared paper with a few specks of dirt."""
    width, height = SHEET
    sheet = Image.new("RGB", SHEET, (250, 248, int(rng.integers(228, 250))))
    pen, kind = ImageDraw.Draw(sheet), rng.choice(["plain", "plain", "lined", "squared"])
    colour = tuple(int(level) for level in 245 - np.array([75, 55, 25]) * rng.uniform(0.6, 1.3))
    if kind != "plain":
        for y in range(10, height, 32 if kind == "lined" else 20):
            pen.line([(0, y), (width, y)], colour)
    if kind == "squared":
        for x in range(10, width, 20):
            pen.line([(x, 0), (x, height)], colour)
    if kind == "lined":
        pen.line([(110, 0), (110, height)], (225, 120, 130), 2)
    for x, y in rng.uniform(0, SHEET, (5, 2)):
        pen.circle((x, y), rng.uniform(0.5, 2), (120, 110, 100))
    return np.asarray(sheet, np.float32)


def lighting(rng, size):
    """Exposure, a colour cast, a gradient, a vignette and, more often than not, the shadow of an arm."""
    y, x = np.mgrid[-1:1:150j, -1:1:200j].astype(np.float32)
    light = 1 + rng.uniform(-0.15, 0.15) * x + rng.uniform(-0.15, 0.15) * y - 0.07 * (x * x + y * y)
    if rng.random() < 0.7:
        angle, penumbra = rng.uniform(0, 2 * np.pi), rng.uniform(0.01, 0.15)
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        inside = along - rng.uniform(-0.2, 0.6) - rng.uniform(0, 2) * across**2
        light *= 1 - rng.uniform(0.2, 0.5) * (1 + np.tanh(inside / penumbra)) / 2
    light = np.asarray(Image.fromarray(light.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))
    return light[..., None] * (rng.uniform(0.6, 0.95) * rng.uniform(0.88, 1.05, 3)).astype(np.float32)


def photo(clean, rng, size=(1600, 1200)):
    """A simulated phone photo of the drawing, in pen or pencil, on a sheet that lies on a table."""
    ink, view = place(clean, rng, size)
    pressure = (1 + 0.15 * mottle(rng, (30, 20), SHEET) + 0.15 * mottle(rng, (500, 350), SHEET)) / 180
    cover = (np.asarray(ink)[..., None] * pressure).clip(0, 1)
    sheet = paper(rng) * (1 - cover * (1 - np.float32(rng.choice(PENS))))
    sheet *= 1 + 0.012 * mottle(rng, (400, 280), SHEET)
    sheet = Image.fromarray(sheet.clip(0, 255).astype(np.uint8)).convert("RGBA")
    sheet = sheet.transform(size, Image.Transform.PERSPECTIVE, view, Image.Resampling.BILINEAR)

    table = np.float32(rng.choice(TABLES)) * (1 + rng.uniform(0.01, 0.12) * mottle(rng, (12, 250), size))
    scene = Image.fromarray(table.clip(0, 255).astype(np.uint8))
    lift = size[0] // 400  # the sheet's own thin shadow
    scene.paste((0, 0, 0), (lift, lift), sheet.getchannel("A").point(lambda alpha: alpha // 4))
    scene.paste(sheet, mask=sheet)
    scene = scene.filter(ImageFilter.BoxBlur(rng.uniform(0.3, 1.2) * size[0] / 1600))

    levels = np.asarray(scene) * lighting(rng, size)
    levels += rng.uniform(1.5, 5) * rng.standard_normal((size[1], size[0], 1), np.float32)
    save = sideways if rng.random() < 0.5 else encode
    return save(levels.clip(0, 255).astype(np.uint8), "JPEG", quality=int(rng.integers(75, 95)))


LOSSLESS = {
    "RGB PNG": lambda clean, rng: encode(np.dstack([clean] * 3)),
    "lossless WebP": lambda clean, rng: encode(clean, "WEBP", lossless=True, method=0),
    "16-bit PNG": lambda clean, rng: encode(clean.astype(np.uint16) * 257),
    "black on transparent": lambda clean, rng: on_transparent(clean, 0),
    "white on transparent": lambda clean, rng: on_transparent(clean, 255),
    "transparent palette": palette,
    "white on black": lambda clean, rng: encode(~clean),
    "coloured ink": lambda clean, rng: tinted(clean, rng.choice(INKS), (255, 255, 255)),
    "faint on cream": lambda clean, rng: tinted(clean, (170, 170, 170), (250, 240, 215)),
    "EXIF-rotated": lambda clean, rng: sideways(clean),
    "large canvas": lambda clean, rng: encode(np.pad(clean, ((100, 700), (1200, 300)), constant_values=255)),
}
FORMS = {
    "clean": lambda clean, rng: encode(clean),
    **LOSSLESS,
    "JPEG": lambda clean, rng: encode(clean, "JPEG", quality=75),
    "phone photo": photo,
}


def main():
    import sbsr
    from sbsr.evaluation import evaluate

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("index", help="an index of DATA/shrec13-models")
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="validation", choices=["train", "validation"])
    parser.add_argument("--every", type=int, default=1, help="use only every Nth sketch")
    parser.add_argument("--forms", nargs="+", default=list(FORMS), choices=list(FORMS), metavar="NAME")
    args = parser.parse_args()
    files = sorted((args.data / "sketches" / args.split).glob("*/*.png"))[:: args.every]

    def measure(index, form):
        """NN, with a refused sketch counted as a miss, and how many were refused."""
        with tempfile.TemporaryDirectory() as folder:
            for seed, file in enumerate(files):
                path = Path(folder, file.parent.name, file.name)  # the content decides the format
                path.parent.mkdir(exist_ok=True)
                with Image.open(file) as image:
                    path.write_bytes(FORMS[form](np.asarray(image.convert("L")), np.random.default_rng(seed)))
            result = evaluate(index, folder, args.data / "psb" / "shrec13.cla")
        refused = len(result.failures)
        return result.scores.nn * result.queries / (result.queries + refused), refused

    print(f"{len(files)} sketches\n\n| form | NN | of clean | target | refused |\n" + "| --- " * 5 + "|")
    with sbsr.Index.open(args.index) as index:
        nn = {}
        for form in dict.fromkeys(["clean", *args.forms]):
            nn[form], refused = measure(index, form)
            target = "97%" if form in LOSSLESS else "85%" if form == "phone photo" else ""
            print(
                f"| {form} | {nn[form]:.3f} | {nn[form] / nn['clean']:.1%} | {target} | {refused} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
