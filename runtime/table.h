/* The runtimes, in the order in which they are asked. Each NAME is the runtime_NAME that its folder defines. */
RUNTIME(jit)
RUNTIME(glibc)
RUNTIME(musl)
RUNTIME(cxx)
RUNTIME(rust)
RUNTIME(go)
RUNTIME(python)
