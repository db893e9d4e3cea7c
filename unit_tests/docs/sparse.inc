// SPDX-License-Identifier: BSD-3-Clause
Ints rows, columns;
