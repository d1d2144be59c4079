# Hooks are installed through the data structures of glibc's dynamic linker.
have_hooks = cc.has_function('gnu_get_libc_version')
if have_hooks
  inject_sources += files('child_environment.c', 'elf_module.c', 'exec.c', 'hook.c', 'redirect.c')
  inject_sources += files('threads.c')
endif
