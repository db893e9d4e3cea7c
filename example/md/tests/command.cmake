# SPDX-License-Identifier: BSD-3-Clause
# Runs the program MD as a user does.

function(expect status output_pattern error_pattern)
  execute_process(COMMAND ${MD} ${ARGN} RESULT_VARIABLE result OUTPUT_VARIABLE output
                  ERROR_VARIABLE error)
  if(NOT result EQUAL status OR NOT output MATCHES "${output_pattern}"
     OR NOT error MATCHES "${error_pattern}")
    message(SEND_ERROR "md ${ARGN} returned ${result}, and printed:\n${output}${error}")
  endif()
endfunction()

function(expect_one_line words)
  expect(2 "" "^md: [^\n]*${words}[^\n]*\n$" ${ARGN})
endfunction()

expect(0 "^Usage:.*--dump" "^$" --help)

file(REMOVE melt.dump)
expect(0 "^108 atoms.*\n +0 +1.44000000000 +-6.77336805.*\n +2 .*\n +3 .*\nforces +[0-9].*\nin all " "^$"
       --timers --cells 3 --steps 3 --report-every 2 --dump melt.dump)
file(STRINGS melt.dump lines)
list(LENGTH lines count)
list(SUBLIST lines 0 10 head)
if(NOT count EQUAL 351 OR NOT head MATCHES
   "^ITEM: TIMESTEP;0;ITEM: NUMBER OF ATOMS;108;ITEM: BOX .*;ITEM: ATOMS id type x y z .*;1 1 ")
  message(SEND_ERROR "The dump has ${count} lines, and starts with: ${head}")
endif()

expect_one_line("smaller than the cutoff" --cells 1)
expect_one_line("--steps needs a whole number.*'-5'" --steps -5)
expect_one_line("--density needs a number.*'nan'" --density nan)
expect_one_line("--cells needs a value" --cells)
expect_one_line("'--colour' is not an option" --colour)
expect_one_line("needs full lists" --half --order-by-id)
expect_one_line("fewer than two atoms" --cells 3 --droplet 0.1)
expect_one_line("cannot read 'absent'" --data absent)
expect_one_line("melt.dump, line 2: " --data melt.dump)
expect_one_line("leaves no use for --cells" --cells 4 --data melt.dump)
expect_one_line("cannot write" --dump melt.dump/inside)
expect_one_line("blown up" --cells 3 --temperature 1e6 --timestep 1 --steps 200)
# The energy is huge but finite, and no rebuild has yet lost an atom.
expect_one_line("blown up by step 19" --cells 4 --timestep 0.05 --steps 19)
expect_one_line("blown up by step 100" --cells 4 --timestep 0.05 --steps 1000 --report-every 1000
                --rebuild-every 1000)

function(expect_sane)
  expect(0 "\n +60 [^\n]*\n\nin all" "^$" --cells 3 --steps 60 ${ARGN})
endfunction()

expect_sane(--half)
expect_sane(--half --temperature 0 --density 0.001) # no pairs at all
expect_sane(--temperature 0)
expect_sane(--temperature 0 --density 0.001)
expect_sane(--temperature 4.52) # the total energy is near zero
expect_sane(--density 0.05)
expect_sane(--droplet 1.3)
expect_sane(--cutoff 0.8 --timestep 0.001 --temperature 20 --rebuild-every 5)
