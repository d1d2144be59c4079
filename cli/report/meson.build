cli_sources += files(
  '../../export/hitch_json.c',
  '../../export/overview_text.c',
  '../../export/summary_json.c',
  'capture_reader.c',
  'decode_fields.c',
  'decode_hitch.c',
  'decode_nodes.c',
  'files.c',
  'input.c',
  'json_line.c',
  'json_pipeline.c',
  'report.c',
  'selection.c',
  'csv_writer.c',
  'trace.c',
  'trace_layout.c',
)
cli_deps += dependency('threads')
