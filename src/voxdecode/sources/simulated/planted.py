"""The design of the simulated data, and the truth that is planted in it."""

# Contrast maps. Each process activates one blob, centred here in MNI millimetres.
BLOBS = {
    "Vision": (10, -88, 4),
    "Action": (-38, -22, 56),
    "Audition": (56, -20, 8),
    "Language": (-50, 24, 8),
    "Working Memory": (42, 32, 30),
    "Reward": (-10, 12, -6),
}
# The processes of each study's contrasts.
STUDIES = {
    "study1": ("Vision", "Vision;Action", "Action;Reward", "Audition;Language"),
    "study2": ("Vision;Language", "Audition", "Vision;Action;Working Memory", "Reward"),
    "study3": ("Action", "Vision;Working Memory", "Audition;Action", "Vision;Language"),
    "study4": ("Vision;Reward", "Audition;Working Memory", "Language", "Vision;Audition;Action"),
    "study5": ("Working Memory", "Vision;Action", "Audition;Language", "Vision;Action;Reward"),
    "study6": ("Vision;Audition", "Action;Language", "Vision", "Action;Working Memory"),
}
STUDY_SUBJECTS = {study: [f"{study}_sub{n}" for n in range(1, 6)] for study in STUDIES}
MAP_VOXEL_MM = 6

# One map per person. Each of these columns of their table drives one blob.
PEOPLE, SITES = 120, ("north", "south", "west")
PEOPLE_BLOBS = {"diagnosis": (0, 36, 22), "memory": (-26, -22, -14), "age": (0, -58, 36)}

# Block runs. Each condition has its own pattern in this sphere, and nowhere else.
TARGET_CENTER, TARGET_RADIUS = (-40, -56, -14), 12
SUBJECTS = ("01", "02", "03", "04", "05", "06")
TASK = "objects"
CONDITIONS = ("cat", "chair", "face", "house")
N_RUNS = 8
REPETITION_TIME = 2.0
BLOCK_VOLUMES, REST_VOLUMES = 7, 5
BOLD_VOXEL_MM = 5
