// SPDX-License-Identifier: BSD-3-Clause
Doubles energies;
