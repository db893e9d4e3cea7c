site_name: Upsweep
site_dir: build/manual
use_directory_urls: false
hooks: [scripts/manual_hooks.py]
theme:
  name: readthedocs
  hljs_languages: [cmake]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Upsweep: index.md
  - Learning:
      - start.md
      - tutorial.md
      - porting.md
      - glossary.md
  - Guides:
      - reference.md
      - segments.md
      - sorting.md
      - OneToMany: containers.md
      - SparseMap: maps.md
      - pairs.md
      - halos.md
      - steps.md
      - teams.md
      - mpi.md
      - reproducible.md
      - md.md
      - lammps.md
  - Calls:
      - calls/index.md
      - inclusive_scan: calls/inclusive_scan.md
      - exclusive_scan: calls/exclusive_scan.md
      - counts_to_offsets: calls/counts_to_offsets.md
      - reduce: calls/reduce.md
      - segmented_reduce: calls/segmented_reduce.md
      - offsets_to_parents: calls/offsets_to_parents.md
      - parents_to_offsets: calls/parents_to_offsets.md
      - flag_heads, flag_tails: calls/flag_heads.md
      - adjacent_difference: calls/adjacent_difference.md
      - unique: calls/unique.md
      - run_length_encode: calls/run_length_encode.md
      - reduce_by_key: calls/reduce_by_key.md
      - select: calls/select.md
      - select_indices: calls/select_indices.md
      - partition: calls/partition.md
      - backfill: calls/backfill.md
      - expand: calls/expand.md
      - compact_index: calls/compact_index.md
      - count_missing_before: calls/count_missing_before.md
      - sort: calls/sort.md
      - sort_by_key: calls/sort_by_key.md
      - sort_permutation: calls/sort_permutation.md
      - top_k: calls/top_k.md
      - is_sorted: calls/is_sorted.md
      - merge, merge_by_key: calls/merge.md
      - lower_bound, upper_bound: calls/lower_bound.md
      - gather: calls/gather.md
      - scatter: calls/scatter.md
      - group_by_key: calls/group_by_key.md
      - histogram: calls/histogram.md
      - transpose: calls/transpose.md
      - build_rows: calls/build_rows.md
      - find_pairs: calls/find_pairs.md
      - sort_by_cell: calls/sort_by_cell.md
      - plan_migration: calls/plan_migration.md
      - plan_rebalance: calls/plan_rebalance.md
      - plan_fetch: calls/plan_fetch.md
      - plan_halo: calls/plan_halo.md
      - migrate: calls/migrate.md
      - migrate_back: calls/migrate_back.md
      - plan_exchange, exchange: calls/exchange.md
      - assemble, reassemble: calls/assemble.md
      - sort_rows: calls/sort_rows.md
      - to_graph, from_graph: calls/to_graph.md
  - Installing:
      - building.md
      - gpus.md
      - spack.md
      - changelog.md
  - Performance:
      - performance.md
      - performance-rank.md
      - performance-gpu.md
      - performance-cpu.md
      - performance-mpi.md
  - Developing:
      - contributing.md
      - design.md
      - testing.md
