subdir('gl')
subdir('vulkan')
