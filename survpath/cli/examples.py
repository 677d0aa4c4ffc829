"""The examples that end each command's `--help`. The manual prints them too, and its tests run them."""

EXAMPLES_OF = {
    "serve": ["--port 8060 --no-browser"],
    "check": [
        "visits.csv",
        "visits.csv --id patient --visit date --time os_days --event dead --problems problems.csv",
    ],
    "fit": [
        "visits.csv --id patient --visit date --time os_days --event dead --treatments treatment",
        "hcc-simulated --figure map.pdf --output visits.xlsx",
        'hcc-simulated --start "AFP>400" --json',
        'hcc-simulated --gaps rejoin --edit "fork node=1A variable=AFP cutoff=400" --edit merge-alike',
    ],
    "compare": [
        "hcc-simulated --node 1A,1B --adjust-for Age,AFP -o figures",
        'pbc --where "bili>2 & sex=Female" --rest --at-slice 2',
        'colon --levels rx --reference "Trial arm: Observation"',
        "hcc-simulated --treatment Resection --at 1A",
        'colon --treatment "rx=Levamisole + 5-FU" --against rx=Observation --json',
    ],
    "validate": ["pbc --staging stage --repeats 1 --stability --refits 50 -o validation.html"],
    "similar": ["pbc --values bili=3.2,ascites=yes -k 30 --figure curves.svg"],
    "profiles": ["pbc --columns sex,ascites,stage --min-size 20 --top 5"],
    "prognosis": [
        "pbc --patient 2 --visits 3",
        "pbc --values bili=3.2,age=61",
        "pbc --list today.csv -o prognoses.xlsx",
        "pbc --json",
    ],
    "report": [
        "hcc-simulated --node 1A,1B --treatment Resection --at 1A -o report.html",
        "pbc --slices 2 -o paper.docx",
    ],
    "share": ['pbc --risk --title "Mayo Clinic PBC trial" -o pbc.html'],
    "describe": ["pbc --period 365 --slices 4 --horizon 1826 -o patients"],
    "cox": ["colon --columns rx,age,sex,nodes --complete-cases -o cox"],
}


def example_lines(command: str) -> list[str]:
    return [f"survpath {command} {arguments}" for arguments in EXAMPLES_OF[command]]


def epilogue(command: str) -> str:
    # The backspace keeps the paragraph from being wrapped again.
    return "\n".join(["\b", "Examples:", *(f"  {line}" for line in example_lines(command))])
