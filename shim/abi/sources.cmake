set(entry_points abi/fortran.c abi/bare.c abi/cblas.c)
target_sources(blaslift PRIVATE ${entry_points} abi/without_core.c
  abi/binding.c abi/decode.c abi/passage.c abi/probes.c abi/resolve.c abi/spelling.c
  abi/stand_in_lookup.c
  os/real_edit.c os/real_function.c os/real_installed.c os/real_loaded.c os/real_loader.c
  os/real_object.c)

# These must end in jumps in every kind of build, so that the real function finds the caller's
# own stack and return address.
set(jumping_code -O2 -foptimize-sibling-calls -fno-sanitize=all -fno-stack-protector)
set_source_files_properties(${entry_points} PROPERTIES COMPILE_OPTIONS "${jumping_code}")
