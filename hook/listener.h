/* The kernel's core socket, from Linux 6.16: with a pattern of @PATH, a process that crashes connects to it. */
#pragma once

#include "hook/arguments.h"

/* Listens at the path for ever. Returns true in a new process for each crash, with the core on standard input and
 * `crash` filled in; and false, with the error, if it cannot listen or a connection is no crash. */
bool listener_await(const char *path, struct crash *crash, struct error *error);
