Ints rows, columns;
