"""Write TextGrids as Praat does."""


def textgrid(tiers, short=False):
    """`tiers` maps each name to its (start, end, label) intervals, or to its (time, label) points."""
    end = max((item[-2] for items in tiers.values() for item in items), default=1)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]

    def add(**values):
        for key, value in values.items():
            text = '"' + value.replace('"', '""') + '"' if isinstance(value, str) else repr(value)
            lines.append(text if short else f"    {key} = {text} ")

    def comment(text):
        if not short:
            lines.append(text)

    add(xmin=0, xmax=end)
    lines.append("<exists>" if short else "tiers? <exists> ")
    add(size=len(tiers))
    comment("item []: ")
    for number, (name, items) in enumerate(tiers.items(), start=1):
        points = bool(items) and len(items[0]) == 2
        comment(f"item [{number}]:")
        add(**{"class": "TextTier" if points else "IntervalTier"}, name=name, xmin=0, xmax=end)
        add(**{"points: size" if points else "intervals: size": len(items)})
        for place, item in enumerate(items, start=1):
            comment(f"intervals [{place}]:")
            add(**dict(zip(("number", "mark") if points else ("xmin", "xmax", "text"), item, strict=True)))
    return "\n".join(lines) + "\n"


def in_turn(labels, seconds=0.1, start=0.0):
    """One interval for each label of a string, where `_` is an empty one."""
    return [
        (round(start + at * seconds, 6), round(start + (at + 1) * seconds, 6), label.strip("_"))
        for at, label in enumerate(labels.split())
    ]
