from enum import StrEnum


class Skill(StrEnum):
    """What the playbooks ask for. A plant's own qualifications each count as one of these, or as none."""

    LOCKOUT = "lockout"
    ROBOT_CELL = "robot_cell"
    FORKLIFT = "forklift"
    SPILL_RESPONSE = "spill_response"
    HAZMAT_OPERATIONS = "hazmat_operations"
    HAZMAT_TECHNICIAN = "hazmat_technician"
    TOOL_REPAIR = "tool_repair"
    TORQUE_AUDIT = "torque_audit"
    QUALITY_INSPECTION = "quality_inspection"
    INCIDENT_COMMAND = "incident_command"
    AGV_RESET = "agv_reset"
    MACHINE_REPAIR = "machine_repair"
    FIRST_AID = "first_aid"


SPILL_SKILLS = {
    "incidental": Skill.SPILL_RESPONSE,
    "operations": Skill.HAZMAT_OPERATIONS,
    "technician": Skill.HAZMAT_TECHNICIAN,
}
"""By a substance's level."""

INCLUDED: dict[str, tuple[str, ...]] = {
    Skill.HAZMAT_OPERATIONS: (Skill.SPILL_RESPONSE,),
    Skill.HAZMAT_TECHNICIAN: (Skill.SPILL_RESPONSE, Skill.HAZMAT_OPERATIONS),
}
"""Higher training covers the lower."""
