"""Regenerate the papers' tables through studies: `bevilacqua`, `oltean` or `adaptation`."""

import argparse
import math
import time

import polars as pl

from benchmarks.services import service
from benchmarks.tables import data_dir
from tests.support import Client

PARTS = ("train", "validation", "test")
SHAPES = ((6, 4), (8, 5), (9, 6), (10, 6), (11, 7), (12, 7))
NOT_IN_SML = ["timestamp", "Precipitacion", "Day_Of_Week"]
NOT_IN_SML += [f"Exterior_Entalpic_{name}" for name in ("1", "2", "turbo")]
# The file, the inputs that the paper leaves out, and the depth and roots of its best result.
PROBLEMS = {
    "heating_load": ("tables/enb2012", ["cooling_load"], (11, 7)),
    "cooling_load": ("tables/enb2012", ["heating_load"], (8, 5)),
    "Temperature_Habitacion_Sensor": ("tables/sml2010", NOT_IN_SML, (12, 7)),
}
HIGH_RATE = (0.1 + 0.33) / 2  # the mean of the rates that BioAGP draws


def study(
    client: Client, file: str, targets: list[str], variants: dict, repeats: int, **shared
) -> list:
    """The study's rows, each with its variant's name."""
    upload = client.post("/v1/datasets", files={"file": (data_dir() / f"{file}.csv").read_bytes()})
    body = {
        "dataset": upload.raise_for_status().json()["id"],
        "targets": targets,
        "variants": [shared | variant for variant in variants.values()],
        "repeats": repeats,
    }
    url = client.post("/v1/studies", json=body).raise_for_status().headers["Location"]
    while (found := client.json(url, wait=60))["status"] in ("queued", "running"):
        pass
    return list(zip(list(variants) * len(targets), found["rows"], strict=True))


def paper(depth: int, roots: int, **search) -> dict:
    return {"preset": "paper", "search": {"depth": depth, "roots": roots, **search}}


def show(title: str, rows: list, measure: str = "rmse", scale: float = 1) -> None:
    def cell(spread: dict) -> str:
        return "{:.3g} ± {:.2g} ({:.3g})".format(
            *(scale * spread[key] for key in ("mean", "std", "best"))
        )

    lines = [
        {"target": row["target"], "variant": name}
        | {part: cell(row["errors"][part][measure]) for part in PARTS}
        | {"size": round(row["size"]["mean"]), "seconds": round(row["seconds"]["mean"], 2)}
        for name, row in rows
    ]
    with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_width_chars=200, fmt_str_lengths=40):
        print(
            f"{title}: mean ± standard deviation (best)", pl.DataFrame(lines), sep="\n", flush=True
        )


def bevilacqua(client: Client) -> None:
    for number, (target, (file, exclude, best)) in enumerate(PROBLEMS.items(), 1):
        shared = {"exclude": exclude, "split": {"method": "random"}}
        shapes = {str(shape): paper(*shape) for shape in SHAPES}
        show(f"Table {number}, RMSE", study(client, file, [target], shapes, 5, **shared))
        methods = {name: paper(*best) | {"algorithm": name} for name in ("bioagp", "biogp")}
        methods |= {name: {"algorithm": name} for name in ("neat", "neural", "linear")} | {
            "default": {}
        }
        show(f"Table {number + 3}, RMSE", study(client, file, [target], methods, 5, **shared))


def adaptation(client: Client) -> None:
    """Is it adaptation that helps, or only more mutation? Differences are paired by seed."""
    for target, (file, exclude, best) in PROBLEMS.items():
        variants = {
            "bioagp": paper(*best),
            "biogp": paper(*best) | {"algorithm": "biogp"},
            "biogp, high rates": paper(*best, rates=[HIGH_RATE] * 3) | {"algorithm": "biogp"},
        }
        rows = study(
            client, file, [target], variants, 30, exclude=exclude, split={"method": "random"}
        )
        show("RMSE over 30 seeds", rows)
        results = {
            name: [client.job({"id": id})["result"] for id in row["jobs"]] for name, row in rows
        }
        errors = {
            name: pl.Series([each["selected"]["errors"]["test"]["rmse"] for each in own])
            for name, own in results.items()
        }
        print({name: f"median {own.median():.3g}" for name, own in errors.items()})
        for name in list(variants)[1:]:
            change = (errors["bioagp"] / errors[name]).log()
            print(
                f"bioagp against {name}: {change.mean():+.1%} ± {change.std() / math.sqrt(30):.1%}"
            )


def oltean(client: Client) -> None:
    split = {"method": "ordered", "fractions": [0.5, 0.25, 0.25]}
    runs = {
        "gp": ({"algorithm": "gp"}, 100),
        "linear": ({"algorithm": "linear"}, 1),
        "default": ({}, 3),
    }
    for file in ("building1", "building2", "building3"):
        for name, (variant, repeats) in runs.items():
            start = time.perf_counter()
            rows = study(
                client, f"proben1/{file}", ["cw", "ep", "hw"], {name: variant}, repeats, split=split
            )
            seconds = time.perf_counter() - start
            title = f"Tables 4 to 6, {file}, 100 x MAE, {3 * repeats} runs in {seconds:.0f} s"
            show(title, rows, "mae", 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = {command.__name__: command for command in (bevilacqua, oltean, adaptation)}
    parser.add_argument("tables", choices=commands)
    parser.add_argument("--processes", type=int, default=2)
    given = parser.parse_args()
    with service(False, processes=given.processes) as (deployment, _):
        commands[given.tables](deployment.client)


if __name__ == "__main__":
    main()
