/* The commands. Each returns a STATUS_. invocation.c says which options ask for each, and in what
 * order they run. */
#ifndef JAGAS_DRIVER_COMMANDS_H
#define JAGAS_DRIVER_COMMANDS_H

#include "driver/driver.h"

/* These need no source. */
int command_list_rules(Driver *driver); /* cmd_opt.c */
int command_explain(Driver *driver);    /* cmd_lint.c */

int command_read_trace(Driver *driver);  /* cmd_profile.c */
int command_optimize(Driver *driver);    /* cmd_opt.c */
int command_run(Driver *driver);         /* cmd_run.c */
int command_show_trace(Driver *driver);  /* cmd_run.c */
int command_lint(Driver *driver);        /* cmd_lint.c */
int command_diff(Driver *driver);        /* cmd_diff.c */
int command_emit_source(Driver *driver); /* cmd_export.c */
int command_graph(Driver *driver);       /* cmd_export.c */
int command_disassemble(Driver *driver); /* cmd_binary.c */

/* Under --json, the report of a source that does not assemble. */
int command_lint_failed(Driver *driver);
int command_diff_failed(Driver *driver);

#endif
