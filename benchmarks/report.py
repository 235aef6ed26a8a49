"""The tables and the chart that `benchmarks.peers` prints."""

from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl

QUICK = "biogp 0.55 s"  # the whole fit then ends within 0.6 s
OPERON, SMALL = "Operon 60 s", "Operon size 40"


def best_operon(runs: pl.DataFrame) -> pl.DataFrame:
    """At each checkpoint, the member of either set-up's front with the lowest validation error."""
    own = runs.filter(pl.col("method").str.starts_with("operon")).sort("validation")
    return own.group_by("table", "seed", "checkpoint", maintain_order=True).first()


def summarise(runs: pl.DataFrame) -> pl.DataFrame:
    """For each method and table, medians over the seeds, and the ratio to Operon's error."""
    operon = best_operon(runs).with_columns(
        method=pl.format("Operon {} s", pl.col("checkpoint").cast(pl.String).str.strip_suffix(".0"))
    )
    small = best_operon(runs.filter(pl.col("size") <= 40, checkpoint=60)).with_columns(
        method=pl.lit(SMALL)
    )
    others = runs.filter(~pl.col("method").str.starts_with("operon"))
    medians = (
        pl.concat([others, operon, small], how="diagonal")
        .group_by("method", "table", maintain_order=True)
        .agg(pl.median("test", "size", "seconds"), worst=pl.max("test"))
    )
    reference = (
        pl.when(pl.col("method") == "biogp size 40").then(pl.lit(SMALL)).otherwise(pl.lit(OPERON))
    )
    references = medians.select("table", reference="method", reference_test="test")
    joined = medians.with_columns(reference=reference).join(references, ["table", "reference"])
    return joined.with_columns(ratio=pl.col("test") / pl.col("reference_test"))


def show(runs: pl.DataFrame, chart: Path) -> None:
    medians = summarise(runs)
    overall = medians.group_by("method", maintain_order=True).agg(
        pl.col("ratio").log().mean().exp(),
        pl.mean("size", "seconds"),
        worst_table=pl.max("ratio"),
        worst_run=(pl.col("worst") / pl.col("reference_test")).max(),
    )
    shown = ~pl.col("method").str.starts_with("Operon") | pl.col("method").is_in([OPERON, SMALL])
    with pl.Config(
        tbl_formatting="MARKDOWN",
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=200,
        float_precision=3,
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ):
        print(overall.sort("method"))
        for measure in ("test", "ratio", "size"):
            wide = medians.filter(shown).pivot("table", index="method", values=measure)
            print(measure, wide.sort("method"), sep="\n")
    curve = overall.filter(pl.col("method").str.contains(r"^Operon \d")).sort("seconds")
    quick = overall.row(by_predicate=pl.col("method") == QUICK, named=True)
    reached = curve.filter(pl.col("ratio") <= quick["ratio"])
    needed = (reached if len(reached) else curve.tail(1))["seconds"][0]
    bound = "" if len(reached) else "more than "
    print(f"To reach our error at {quick['seconds']:.2f} s, Operon needs {bound}{needed:.0f} s:")
    print(f"{bound}{needed / quick['seconds']:.0f} times as long.")
    ours = overall.filter(pl.col("method").str.contains(r"^biogp (\d|default)")).sort("seconds")
    draw({"biogp": ours, "Operon": curve}, chart)


def draw(curves: dict[str, pl.DataFrame], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(6.4, 3.4), layout="constrained")
    for name, curve in curves.items():
        axes.semilogx(curve["seconds"], curve["ratio"], "o-", label=name)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="CPU seconds, one thread", ylabel="test RMSE over Operon's at 60 s")
    axes.grid(alpha=0.3)
    axes.legend()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
