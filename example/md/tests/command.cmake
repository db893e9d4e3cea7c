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
expect(0 "^108 atoms.*\n +0 +1.4400000 +-6.7733681 .*\n +2 .*\n +3 .*Phase.*\nforces +4 " "^$"
       --cells 3 --steps 3 --report-every 2 --dump melt.dump)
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
expect_one_line("fewer than two atoms" --cells 3 --droplet 0.1)
expect_one_line("cannot write" --dump melt.dump/inside)
expect_one_line("blown up" --cells 3 --temperature 1e6 --timestep 1 --steps 200)
