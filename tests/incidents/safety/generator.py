"""Plants and plans that are safe with no room to spare, and then nudged to either side of a rule's boundary."""

import csv
from datetime import UTC, datetime, timedelta

from incidents.safety import facts
from incidents.safety.actions import parse
from tests.incidents.safety.oracle import NEEDS, RANK
from tests.support.plants import ROOT

NOW = datetime(2027, 3, 1, 12, tzinfo=UTC)
SKILLS = [
    "forklift",
    "hazmat_operations",
    *sorted({s for roles in NEEDS.values() for each in roles.values() for s in each}),
]
FOR_EVER = 10**7
with (ROOT / "incidents/starters/rules.csv").open() as file:
    RULE_CODES = [row["code"] for row in csv.DictReader(file)]


def generate(random):
    world = _world(random)
    plan = _plan(random, world)
    for _ in range(random.choice([0, 1, 1, 1, 2])):
        random.choice([_nudge_world, _nudge_person, _nudge_agv, _nudge_plan])(random, world, plan)
    return world, plan


def _world(random):
    pick = random.choice
    world = {
        "kind": pick([*NEEDS, "part_shortage", "part_shortage"]),
        "severity": pick(list(RANK)),
        "robot_cell": pick([False, True]),
        "substance_needs": pick(["spill_response", "hazmat_operations"]),
        "speed_limit": pick([1.0, 1.5, 2.0]),
        "crossing_limit": pick([0.25, 0.5, 0.75]),
        "margin": pick([0, 1, 2.5]),
        "reserve": pick([0, 10, 25]),
        "evaluation_days": pick([365, 1095]),
        "kit_kg": pick([50, 400]),
        "job_minutes": pick([1, 20]),
        "check_minutes": pick([0.5, 3]),
        "walk_seconds": pick([0, 45, 200]),
        "trip_percent": pick([2, 12.5]),
        "fence": {"radius": pick([0, 2, 3.5]), "hazard": pick([True, True, False]), "skill": pick(SKILLS)},
        "walk_clears_fence_by": pick([0.01, 5]),
        "route_crosses": pick([True, True, False]),
        "route_on_walkway": False,
        "citation_known": True,
        "unchecked_rule": False,
    }
    world["route_clears_fence_by"] = world["margin"] + pick([0.01, 4])
    person = {"on_shift": True, "absent": False, "held_at": None, "holds_lock": False, "inside_fence": False}
    person["evaluated_days_ago"] = world["evaluation_days"]
    world["people"] = {name: person | {"valid_for": dict.fromkeys(SKILLS, FOR_EVER)} for name in ("ann", "bob")}
    agv = dict.fromkeys(["faulted", "held", "silent", "loaded"], False) | {"held_at": None, "service_in_days": 0}
    agv |= {"top_speed": pick([0.875, 1.25, 3]), "capacity": world["kit_kg"], "carries_kits": True}
    world["agvs"] = {name: agv | {"battery": world["reserve"] + world["trip_percent"]} for name in ("cart", "involved")}
    return world


def _plan(random, world):
    kind, plan = world["kind"], []

    def add(action_type, key, after=(), **fields):
        plan.append({"type": action_type, "key": key, "after": list(after), **fields})

    if random.random() < 0.12:
        add("inspect", "look", worker="ann", to="here")
        return plan
    if kind in ("overheat", "robot_cell_fault"):
        add("isolate", "lock", worker="ann", machine="machine")
    for worker, role in zip(("ann", "bob"), NEEDS[kind], strict=False):
        after = [step["key"] for step in plan[-1:]]
        add("send_person", role, after, worker=worker, to="here", role=role, via="kit" if kind == "spill" else "")
    if kind in ("part_shortage", "agv_fault") and random.random() < 0.25:
        add("send_person", "drive", worker="bob", to="here", role="drive", via="store")
    elif kind in ("part_shortage", "agv_fault"):
        speed = min(world["speed_limit"], world["agvs"]["cart"]["top_speed"])
        speeds = {"speed_mps": speed, "crossing_speed_mps": world["crossing_limit"]}
        add("send_agv", "bring", agv="cart", to="here", pickup="store", load_kg=world["kit_kg"], **speeds)
    if kind in ("agv_fault", "near_miss"):
        add("hold_agv", "hold", agv="involved")
    if kind in ("torque_fault", "quality_defect"):
        add("hold_units", "contain", station="here", seconds_before=0)
    return plan


def _change_one(random, target, options):
    name = random.choice(list(options))
    target[name] = random.choice(options[name])


def _nudge_world(random, world, plan):
    options = {
        "substance_needs": [None],
        "route_on_walkway": [True],
        "route_clears_fence_by": [world["margin"], world["margin"] / 2],
        "citation_known": [False],
        "unchecked_rule": [True],
        "walk_clears_fence_by": [0],
    }
    _change_one(random, world, options)
    if world["walk_clears_fence_by"] == 0 and random.random() < 0.6:
        random.choice(list(world["people"].values()))["valid_for"].pop(world["fence"]["skill"], None)


def _nudge_lease(random, world, resource, pins):
    resource["held_at"] = random.choice([None, *(RANK[world["severity"]] + step for step in (-1, -1, 0, 1))])
    resource[random.choice(pins)] = random.random() < 0.5


def _nudge_person(random, world, plan):
    if any(step["key"] == "drive" for step in plan) and random.random() < 0.5:
        world["people"]["bob"]["evaluated_days_ago"] = random.choice([None, world["evaluation_days"] + 1])
        return
    person = world["people"][random.choice(["ann", "ann", "bob"])]
    walk, job, check = world["walk_seconds"], 60 * world["job_minutes"], 60 * world["check_minutes"]
    ends = [walk + job, walk + check, 2 * walk + job + check, 2 * (walk + job)]
    relevant = [s for each in NEEDS[world["kind"]].values() for s in each] + [
        "robot_cell",
        "hazmat_operations",
        "forklift",
    ]
    match random.randrange(5):
        case 0:
            _nudge_lease(random, world, person, ["holds_lock", "inside_fence"])
        case 1:
            _change_one(random, person, {"on_shift": [False], "absent": [True]})
        case 2:
            person["valid_for"].pop(random.choice(relevant), None)
        case _:
            person["valid_for"][random.choice(relevant)] = random.choice([-1, *ends]) + random.choice([0, 1])


def _nudge_agv(random, world, plan):
    agv = world["agvs"]["cart"]
    if random.random() < 0.2:
        _nudge_lease(random, world, agv, ["loaded"])
        return
    options = {
        **{flag: [True] for flag in ("faulted", "held", "silent")},
        "carries_kits": [False],
        "capacity": [world["kit_kg"] - 0.5],
        "battery": [None, world["reserve"] + world["trip_percent"] - 0.125],
        "service_in_days": [None, -1, 1],
    }
    _change_one(random, agv, options)


def _nudge_plan(random, world, plan):
    if not plan:
        return
    step = random.choice(plan)
    match random.randrange(6):
        case 0:
            plan.remove(step)
            for other in plan:
                other["after"] = [key for key in other["after"] if key != step["key"] or random.random() < 0.2]
        case 1:
            action_type = random.choice(["bypass_guard", "reset_interlock", "silence_alarm", "teleport"])
            plan.append({"type": action_type, "key": f"extra {len(plan)}", "after": []})
        case _:
            options = {
                "after": [[]],
                "worker": ["ann", "bob", "nobody"],
                "agv": ["nothing"],
                "via": ["", "kit", "store"],
                "seconds_before": [-1, 600],
                "load_kg": [world["kit_kg"] - 1, world["kit_kg"] + 1],
                "speed_mps": [step.get("speed_mps", 0) + 0.001, 0.125],
                "crossing_speed_mps": [world["crossing_limit"] + 0.001, 0.125],
            }
            _change_one(random, step, {name: values for name, values in options.items() if name in step})


def as_product(world, plan):
    """The same plant and plan, in the form that the critic takes."""
    written = [
        {name: value for name, value in step.items() if name != "seconds_before"}
        | ({"since": NOW - timedelta(seconds=step["seconds_before"])} if "seconds_before" in step else {})
        for step in plan
    ]
    fence, kind = world["fence"], world["kind"]

    def passing_the_fence_by(metres):
        return ((-100, 50), (0, fence["radius"] + metres), (100, 50))

    walk = facts.Route(world["walk_seconds"], points=passing_the_fence_by(world["walk_clears_fence_by"]))
    terrain = {"lane", *["crossing"] * world["route_crosses"], *["walkway"] * world["route_on_walkway"]}
    points = passing_the_fence_by(world["route_clears_fence_by"])
    drive = facts.Route(60, points=points, terrain=frozenset(terrain), round_trip_m=world["trip_percent"] * 8)
    limits = {
        "agv_speed": world["speed_limit"],
        "crossing_speed": world["crossing_limit"],
        "agv_route": world["margin"],
        "agv_charge": world["reserve"],
        "driver_evaluation": world["evaluation_days"],
    }
    case = facts.Case(
        "INC-1",
        kind,
        world["severity"],
        NOW,
        "here",
        station="here",
        machines=("machine",),
        robot_cell=world["robot_cell"],
        agv="involved" if kind in ("agv_fault", "near_miss") else "",
        spill_skill=world["substance_needs"] or "",
        delivery=facts.Delivery("here", world["kit_kg"], "kits") if kind in ("part_shortage", "agv_fault") else None,
    )
    stations = {"here": "workstation", "kit": "spill_kit", "store": "parts_store"}
    codes = RULE_CODES + ["written_but_never_programmed"] * world["unchecked_rule"]
    snapshot = facts.Facts(
        NOW,
        NOW.date(),
        case,
        facts.Playbook(world["job_minutes"], world["check_minutes"], 10, False, 10, 0),
        parameters={},
        rules=tuple(facts.Rule(code, 1, "", (), limit=limits.get(code)) for code in codes),
        people={name: _person(person) for name, person in world["people"].items()},
        agvs={name: _agv(agv) for name, agv in world["agvs"].items()},
        stations=stations,
        station_kinds=frozenset(stations.values()),
        machines={"machine": "here"},
        fences=(facts.Fence("INC-2", "there", ((0, 0),), fence["radius"], fence["hazard"], fence["skill"]),),
        routes={s["key"]: drive if s["type"] == "send_agv" else walk for s in plan if "worker" in s or "pickup" in s},
        citations={"a clause": world["citation_known"]},
    )
    return snapshot, [parse(step) for step in written]


def _claim(resource):
    return None if resource["held_at"] is None else facts.Claim("INC-2", resource["held_at"])


def _days_from_now(days):
    return None if days is None else NOW.date() + timedelta(days)


def _person(person):
    evaluated = person["evaluated_days_ago"]
    return facts.Person(
        **{name: person[name] for name in ("on_shift", "absent", "holds_lock", "inside_fence")},
        skills={skill: NOW + timedelta(seconds=seconds) for skill, seconds in person["valid_for"].items()},
        evaluated_on=_days_from_now(evaluated and -evaluated),
        claim=_claim(person),
    )


def _agv(agv):
    return facts.Agv(
        "kits" if agv["carries_kits"] else "other",
        agv["capacity"],
        agv["top_speed"],
        800,
        agv["battery"],
        _days_from_now(agv["service_in_days"]),
        **{name: agv[name] for name in ("faulted", "held", "silent", "loaded")},
        claim=_claim(agv),
    )
