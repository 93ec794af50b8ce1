/* A headless Chromium, driven through the DevTools protocol on a pipe. Its keys and pointer are
 * real input events. A function that cannot do its job fails the test. */
#ifndef JAGAS_TESTS_PAGE_BROWSER_H
#define JAGAS_TESTS_PAGE_BROWSER_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/arena.h"

typedef struct Browser {
    Arena arena;
    pid_t process;
    FILE *commands, *replies;
    const char *session; /* of its one page */
    unsigned serial;
    unsigned requests, exceptions; /* since the page was opened */
} Browser;

/* The program that JAGAS_BROWSER names, or else Chromium or Chrome on the PATH; or NULL. */
const char *browser_find(Arena *arena);

/* `folder` takes its profile. */
void browser_start(Browser *browser, const char *program, const char *folder);
void browser_stop(Browser *browser);

/* Returns the reply, as JSON. */
const char *browser_call(Browser *browser, const char *method, const char *parameters);
void browser_open(Browser *browser, const char *folder, const char *file);

/* The value of a JavaScript expression as a string, with JSON's escapes, once the page is drawn. */
const char *browser_evaluate(Browser *browser, const char *expression);

/* `key` is a letter, or a name such as ArrowDown. */
void browser_press(Browser *browser, const char *key);
/* Moves the pointer to the element that an expression gives, and perhaps clicks. */
void browser_point(Browser *browser, const char *element, bool click);

#endif
