# SPDX-License-Identifier: BSD-3-Clause
# Configures only if there is a Kokkos that Upsweep can use.
cmake_minimum_required(VERSION 3.22)
project(FindKokkos LANGUAGES CXX)
include(../../cmake/Dependencies.cmake)
