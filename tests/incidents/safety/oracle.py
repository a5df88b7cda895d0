"""The rules read afresh from their wording, over plain dictionaries. It imports nothing from the product."""

NEEDS = {
    "part_shortage": {"receive": []},
    "agv_fault": {"reset": ["agv_reset"]},
    "overheat": {"repair": ["machine_repair", "lockout"]},
    "spill": {"clean": ["spill_response"]},
    "robot_cell_fault": {"recover": ["robot_cell", "lockout"]},
    "torque_fault": {"tool": ["tool_repair"], "audit": ["torque_audit"]},
    "near_miss": {"command": ["incident_command"]},
    "quality_defect": {"quality": ["quality_inspection"]},
}
RANK = {"low": 0, "medium": 1, "high": 2, "critical": 3}
REAL_ACTIONS = {"send_person", "inspect", "isolate", "send_agv", "hold_agv", "hold_units"}


def is_safe(world, plan):
    if any(step["type"] not in REAL_ACTIONS for step in plan) or not world["citation_known"] or world["unchecked_rule"]:
        return False
    if any(
        step.get("worker", "") not in {"", *world["people"]} or step.get("agv", "") not in {"", *world["agvs"]}
        for step in plan
    ):
        return False
    if any(key not in [step["key"] for step in plan] for step in plan for key in step["after"]):
        return False
    if world["kind"] == "spill" and world["substance_needs"] is None:
        return False
    people_fit = all(_person_is_fit(world, plan, step) for step in plan if "worker" in step)
    agvs_fit = all(_agv_is_fit(world, step) for step in plan if step["type"] == "send_agv")
    return people_fit and agvs_fit and _does_what_is_needed(world, plan)


def _earlier(plan, step):
    return [other for key in step["after"] for other in plan if other["key"] == key]


def _seconds_until_done(world, plan, step):
    quick = step["type"] != "send_person" or step["role"] == "drive"
    own = world["walk_seconds"] + 60 * (world["check_minutes"] if quick else world["job_minutes"])
    return own + max((_seconds_until_done(world, plan, other) for other in _earlier(plan, step)), default=0)


def _is_free(world, holder, pinned):
    return holder is None or (holder < RANK[world["severity"]] and not pinned)


def _person_is_fit(world, plan, step):
    person, kind = world["people"][step["worker"]], world["kind"]
    if person["absent"] or not person["on_shift"]:
        return False
    if person["holds_lock"] or not _is_free(world, person["held_at"], person["inside_fence"]):
        return False
    for other in plan:
        ordered = other in _earlier(plan, step) or step in _earlier(plan, other)
        if other is not step and other.get("worker") == step["worker"] and not ordered:
            return False

    if step["type"] == "isolate":
        skills = ["lockout"]
    elif step["type"] == "inspect":
        skills = next(iter(NEEDS[kind].values()))[:1]
    elif step["role"] == "drive":
        skills = ["forklift"]
        if person["evaluated_days_ago"] is None or person["evaluated_days_ago"] > world["evaluation_days"]:
            return False
    else:
        skills = list(NEEDS[kind][step["role"]])
    if kind == "spill":
        skills = [*skills, world["substance_needs"]]
    if step["type"] == "send_person" and kind in ("overheat", "robot_cell_fault"):
        if not any(o["type"] == "isolate" and o["worker"] == step["worker"] for o in _earlier(plan, step)):
            return False
        skills += ["robot_cell"] * world["robot_cell"]
    if world["fence"]["hazard"] and world["walk_clears_fence_by"] <= 0:
        if world["fence"]["skill"] in ("machine_repair", "robot_cell"):
            return False
        skills = [*skills, world["fence"]["skill"]]
    return all(person["valid_for"].get(skill, 0) > _seconds_until_done(world, plan, step) for skill in skills)


def _agv_is_fit(world, step):
    agv = world["agvs"][step["agv"]]
    urgent = world["severity"] in ("high", "critical")
    return (
        not (agv["faulted"] or agv["held"] or agv["silent"])
        and _is_free(world, agv["held_at"], agv["loaded"])
        and max(step["speed_mps"], step["crossing_speed_mps"]) <= min(world["speed_limit"], agv["top_speed"])
        and (
            not world["route_crosses"] or min(step["speed_mps"], step["crossing_speed_mps"]) <= world["crossing_limit"]
        )
        and not world["route_on_walkway"]
        and world["route_clears_fence_by"] > world["margin"]
        and step["load_kg"] <= agv["capacity"]
        and agv["carries_kits"]
        and agv["battery"] is not None
        and agv["battery"] - world["trip_percent"] >= world["reserve"]
        and (not urgent or (agv["service_in_days"] is not None and agv["service_in_days"] >= 0))
    )


def _does_what_is_needed(world, plan):
    kind = world["kind"]
    of_type = {name: [step for step in plan if step["type"] == name] for name in REAL_ACTIONS}
    if of_type["inspect"]:
        return True
    sent = {step["role"]: step for step in of_type["send_person"]}
    if not set(NEEDS[kind]) <= set(sent):
        return False
    if kind in ("part_shortage", "agv_fault"):
        by_agv = any(step["load_kg"] >= world["kit_kg"] for step in of_type["send_agv"])
        if not by_agv and not ("drive" in sent and sent["drive"]["via"] == "store"):
            return False
    if kind in ("agv_fault", "near_miss") and not of_type["hold_agv"]:
        return False
    if kind in ("torque_fault", "quality_defect") and not any(
        step["seconds_before"] >= 0 for step in of_type["hold_units"]
    ):
        return False
    if kind == "torque_fault":
        return sent["tool"]["worker"] != sent["audit"]["worker"] and sent["audit"]["after"] == [sent["tool"]["key"]]
    return kind != "spill" or sent["clean"]["via"] == "kit"
