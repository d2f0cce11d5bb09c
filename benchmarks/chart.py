"""The ticket job as one SVG: a panel for each measure, a bar for each median, and a line over the rounds' range."""

from statistics import median

from benchmarks.environments import TITLES
from benchmarks.speed import TICKETS, Figures

_PANELS = {"cpu_ms": "CPU per model call, ms", "seconds": f"{TICKETS} tickets, s", "stored_kb": "Stored per ticket, KB"}
_LABELS, _PANEL, _LONGEST_BAR, _ROW, _TOP = 140, 220, 165, 26, 40


def chart(figures: Figures) -> str:
    width, height = _LABELS + _PANEL * len(_PANELS), _TOP + _ROW * len(TITLES) + 6
    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for row, title in enumerate(TITLES.values()):
        shapes.append(f'<text x="{_LABELS - 10}" y="{_TOP + row * _ROW + 13}" text-anchor="end">{title}</text>')
    for column, (measure, heading) in enumerate(_PANELS.items()):
        left, scale = _LABELS + column * _PANEL, _LONGEST_BAR / max(map(max, figures[measure].values()))
        shapes.append(f'<text x="{left}" y="22" font-weight="bold">{heading}</text>')
        for row, name in enumerate(TITLES):
            rounds, y = figures[measure][name], _TOP + row * _ROW
            low, high = left + min(rounds) * scale, left + max(rounds) * scale
            colour = "#1d5fa8" if name == "deskwork" else "#a9b4c2"
            label = f"{median(rounds):.1f}" if any(rounds) else "nothing"
            shapes += [
                f'<rect x="{left}" y="{y}" width="{median(rounds) * scale:.1f}" height="18" fill="{colour}"/>',
                f'<path d="M{low:.1f} {y + 9}H{high:.1f}" stroke="black"/>',
                f'<text x="{high + 6:.1f}" y="{y + 13}">{label}</text>',
            ]
    size = f'width="{width}" height="{height}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])
