"""Each native kernel in plain NumPy, in double precision."""

import numpy as np


def responses(canvas, settings):
    """Whole-spectrum filtering, cut to the band of 128 x 128 frequencies around each filter's peak."""
    spectrum, maps = np.fft.fft2(canvas.astype(float)), []
    for angle in np.arange(settings.orientations) * np.pi / settings.orientations:
        cos, sin = np.cos(angle), np.sin(angle)
        u, v = (np.arange(-64, 64) + round(settings.peak_frequency * 256 * part) for part in (cos, sin))
        across = ((u * cos + v[:, None] * sin) / 256 - settings.peak_frequency) * settings.line_width * 256
        along = (v[:, None] * cos - u * sin) * settings.line_width * settings.anisotropy
        gains = np.zeros((256, 256))
        gains[np.ix_(v % 256, u % 256)] = np.exp(-2 * np.pi**2 * (across**2 + along**2))
        gains[0, 0] = 0
        maps.append(np.abs(np.fft.ifft2(spectrum * gains))[::2, ::2].reshape(64, 2, 64, 2).sum(axis=(1, 3)))
    maps = np.array(maps)
    return maps * maps.sum() / (maps**2).sum()


def features(maps, settings):
    width = 64 * settings.feature_size**0.5 / settings.cells
    points = (np.arange(settings.grid) + 0.5) * 64 / settings.grid
    centres = points[:, None] + (np.arange(settings.cells) + 0.5 - settings.cells / 2) * width
    weights = np.clip(1 - np.abs(np.arange(64) + 0.5 - centres[..., None]) / width, 0, None) / width
    cells = np.einsum("adx,fyx,bey->abdef", weights, maps, weights, optimize=True)
    rows = cells.reshape(settings.grid**2, -1)
    norms = np.linalg.norm(rows, axis=1)
    inked = norms / settings.cells > 0.01
    return np.pad(rows[inked] / norms[inked, None], ((0, 0), (0, settings.length - rows.shape[1])))


def nearest(rows, words):
    words = words.astype(float)
    return (rows @ words.T - (words**2).sum(axis=1) / 2).argmax(axis=1)


def network(layers, maps):
    values = np.sqrt(maps.astype(float)).transpose(1, 2, 0)
    for number, (weights, bias, stride) in enumerate(layers, 1):
        if number == len(layers):
            values = values.mean(axis=(0, 1), keepdims=True)
        size = weights.shape[1]
        border = (size - 1) // 2
        padded = np.pad(values, ((border, border), (border, border), (0, 0)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), (0, 1))[::stride, ::stride]
        outputs = np.einsum("yxcij,oijc->yxo", windows, weights, optimize=True) + bias
        values = outputs.clip(0)
    return outputs.ravel()


def canvas(ink, turn):
    """For ink that needs no thinning."""
    cos, sin = np.cos(turn), np.sin(turn)
    places = ink[:, :2].astype(float) @ [[cos, -sin], [sin, cos]]
    firm = places[ink[:, 2] > ink[:, 2].max() / 4]
    scale = min(14, 222 / np.ptp(firm, axis=0).max())
    places = (places - (firm.min(axis=0) + firm.max(axis=0)) / 2) * scale + 127
    radius = max(1, scale)
    x, y = np.clip(1 - np.abs(np.arange(256) - places.T[..., None]) / radius, 0, None) * scale / radius
    return (y.T * ink[:, 2]) @ x


def crossed_squares(depth, pixels_per_unit, step, crease):
    """Which squares of four pixels a line passes through."""
    far = depth >= 1

    def at(array, shift, axis):
        return np.roll(array, -shift, axis)

    contours = []
    for axis in (0, 1):
        slope = at(depth, 1, axis) - depth
        beside = np.sort([at(slope, -1, axis), at(slope, 1, axis)], axis=0)
        least = np.float32(step / pixels_per_unit)
        jump = (slope < beside[0] - least) | (slope > beside[1] + least)
        contours.append((far != at(far, 1, axis)) | (jump & ~far))
    normals = np.dstack([*np.gradient(depth.astype(float) * pixels_per_unit), np.ones(depth.shape)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    normals[contours[0] | contours[1] | at(contours[0], -1, 0) | at(contours[1], -1, 1)] = np.nan
    marks = []
    for axis in (0, 1):
        turn = np.vecdot(normals, at(normals, 1, axis))
        wide = np.vecdot(at(normals, -1, axis), at(normals, 2, axis))
        marks.append(
            contours[axis] | (wide < crease) & (turn < at(turn, -1, axis)) & (turn <= at(turn, 1, axis))
        )
    return marks[0] | at(marks[0], 1, 1) | marks[1] | at(marks[1], 1, 0)


def blended_cosines(views, query, window):
    """For vectors (models, views, length)."""
    products = views @ query
    shares = np.clip(1 - (products.max(axis=1, keepdims=True) - products) / window, 0, None) ** 2
    blends = np.einsum("mv,mvk->mk", shares, views)
    return blends @ query / np.linalg.norm(blends, axis=1)


def fast_scores(query, matching, summaries, shapes, bags, proportions, shortlisted, prior):
    """For decoded signatures. Also gives the likenesses."""
    blend, pooled = query.blend, query.shares @ query.instances
    kinds, outlines = np.split(summaries, 2, axis=1)
    products = kinds @ query.category
    weight = blend.category + blend.contrast * (products.max() - products.mean()) ** 4
    scores = weight * products + blend.outline * outlines @ pooled / np.linalg.norm(pooled)
    scores += max(weight, 1) * prior
    listed = np.isin(np.arange(len(scores)), np.argsort(-scores)[:shortlisted])
    cosines = np.array([blended_cosines(shapes, view, matching.view_window) for view in query.instances])
    if len(query.quarters) > 1:
        doubts = matching.turn_cost * np.log(query.shares[0] / query.shares)
        likeness = listed * (cosines - doubts[:, None]).max(axis=0).clip(0)
    else:
        likeness = listed * (query.shares @ cosines).clip(0)
    views = (shapes @ query.instances[0]).argmax(axis=1)
    words = bags[np.arange(len(bags)), views] @ query.words
    scores += listed * (
        blend.shape * likeness + blend.exact * likeness**matching.exact_power + blend.words * words
    )
    if len(query.proportions):
        gaps = np.linalg.norm(proportions[:, -len(query.proportions) :] - query.proportions, axis=1)
        scores += listed * blend.proportions / (1 + matching.proportion_scale * gaps)
    consensus = kinds[np.argsort(-scores)[: min(matching.neighbour_count, shortlisted)]].mean(axis=0)
    return scores + listed * blend.neighbours * (kinds @ consensus).clip(0), likeness


def depth_map(vertices, faces, wires, camera, size):
    """By barycentric coordinates at every pixel. Also returns where rounding could decide a pixel."""
    seen = vertices.astype(float) @ camera.T
    low, high = seen[:, :2].min(axis=0), seen[:, :2].max(axis=0)
    scale = (size - 14) / (high - low).max()
    places = (seen[:, :2] - (low + high) / 2) * (scale, -scale) + (size - 1) / 2
    points = np.column_stack([np.round(places * 256) / 256, 0.5 - seen[:, 2] / 2.5])
    depth, doubtful = np.ones((size, size)), np.zeros((size, size), bool)
    pixels = np.dstack([*np.mgrid[:size, :size][::-1], np.ones((size, size))])
    for corners in points[faces]:
        inverse = np.linalg.inv(np.column_stack([corners[:, :2], np.ones(3)]))
        weights = pixels @ inverse
        inside = (weights / np.linalg.norm(inverse[:2], axis=0)).min(axis=2)
        depth = np.where(inside > 0, np.minimum(depth, weights @ corners[:, 2]), depth)
        doubtful |= np.abs(inside) < 0.01
    for ends in points[wires]:
        axis = np.abs(ends[1, :2] - ends[0, :2]).argmax()
        a, b = ends[ends[:, axis].argsort()]
        for step in np.arange(np.ceil(a[axis]), b[axis]):
            x, y, z = a + (b - a) * (step - a[axis]) / (b[axis] - a[axis])
            depth[round(y), round(x)] = min(depth[round(y), round(x)], z + 2 / (2.5 * scale))
            for shift in -0.01, 0.01:
                doubtful[round(y + shift), round(x + shift)] |= min(abs(x % 1 - 0.5), abs(y % 1 - 0.5)) < 0.01
    return depth, doubtful
