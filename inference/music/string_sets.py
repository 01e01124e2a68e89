"""How stiff the strings of real guitars are."""

import numpy as np

# The inharmonicity B of each open string in standard tuning, in hundred-thousandths, string 1
# first. Each row is one guitar of the training data, measured by `training.synthesis.partials`.
_MEASURED = {
    "steel": (
        (2.1, 6.7, 2.9, 5.0, 9.8, 14),  # GuitarSet
        (2.3, 4.7, 3.0, 3.8, 5.2, 11),  # Martin
        (1.7, 4.6, 1.9, 3.5, 3.7, 9.0),  # FluidR3
        (2.2, 7.0, 4.3, 4.6, 11, 22),  # archtop
    ),
    "electric": (
        (1.1, 2.9, 9.8, 4.5, 8.8, 15),  # Fender
        (1.5, 4.7, 12.6, 6.0, 8.2, 15),  # Hofner
        (1.9, 5.5, 14.5, 7.2, 11.7, 19),  # Gretsch
    ),
    "nylon": ((4.1, 6.7, 13, 1.8, 1.7, 2.6),),  # four guitars agree
}
OPEN_STIFFNESS = {family: np.array(sets) * 1e-5 for family, sets in _MEASURED.items()}
