Doubles energies;
