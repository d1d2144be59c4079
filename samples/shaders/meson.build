# Both APIs get the same text: a version line, common.glsl, then the shader.
fs = import('fs')
shader_names = [
  'shadow.vert',
  'shadow.frag',
  'geometry.vert',
  'geometry.frag',
  'screen.vert',
  'bloom_horizontal.frag',
  'bloom_vertical.frag',
  'composite.frag',
]

glsl_strings = ''
foreach name : ['common.glsl'] + shader_names
  lines = fs.read(name).replace('\n', '\\n"\n"')
  glsl_strings += 'static const char @0@[] =\n"@1@";\n'.format(name.underscorify(), lines)
endforeach
configure_file(input: 'text.in', output: 'glsl_sources.h', configuration: {'TEXT': glsl_strings})

spirv_headers = []
foreach name : have_vulkan_sample ? shader_names : []
  text = '#version 450\n' + fs.read('common.glsl') + '#line 1\n' + fs.read(name)
  spirv_headers += custom_target(
    input: configure_file(input: 'text.in', output: name, configuration: {'TEXT': text}),
    output: name + '.h',
    command: [sample_glslang, '--quiet', '-V', '--vn', name.underscorify(), '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach
