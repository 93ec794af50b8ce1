#include "page/browser.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "support/harness.h"

enum { COMMAND_DESCRIPTOR = 3, REPLY_DESCRIPTOR = 4, SPARE_DESCRIPTORS = 10 };

const char *browser_find(Arena *arena)
{
    static const char *const names[] = {"chromium", "chromium-browser", "google-chrome"};
    const char *chosen = getenv("JAGAS_BROWSER"), *folders = getenv("PATH");
    if (chosen && *chosen)
        return chosen;
    while (folders && *(folders += strspn(folders, ":"))) {
        int length = (int)strcspn(folders, ":");
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const char *path = arena_printf(arena, "%.*s/%s", length, folders, names[i]);
            if (access(path, X_OK) == 0)
                return path;
        }
        folders += length;
    }
    return NULL;
}

static void become_browser(const char *program, const char *profile, int commands, int replies)
{
    commands = fcntl(commands, F_DUPFD, SPARE_DESCRIPTORS);
    replies = fcntl(replies, F_DUPFD, SPARE_DESCRIPTORS);
    dup2(commands, COMMAND_DESCRIPTOR);
    dup2(replies, REPLY_DESCRIPTOR);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    /* Chromium refuses to run its sandbox as root. */
    execlp(program, program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
           "--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--remote-debugging-pipe", profile, geteuid() == 0 ? "--no-sandbox" : NULL, NULL);
    _exit(1);
}

/* Messages end in a zero byte. */
static const char *receive(Browser *browser)
{
    Bytes message = {0};
    int c;
    do {
        if ((c = fgetc(browser->replies)) == EOF)
            fail_msg("the browser has ended");
        VEC_PUSH(&browser->arena, message, (uint8_t)c);
    } while (c > 0);
    const char *text = (const char *)message.at;
    browser->requests += strstr(text, "\"method\":\"Network.requestWillBeSent\"") != NULL;
    browser->exceptions += strstr(text, "\"method\":\"Runtime.exceptionThrown\"") != NULL;
    return text;
}

static void send_command(Browser *browser, const char *method, const char *parameters)
{
    fprintf(browser->commands, "{\"id\":%u,\"method\":\"%s\",\"params\":%s", ++browser->serial,
            method, parameters);
    if (browser->session)
        fprintf(browser->commands, ",\"sessionId\":\"%s\"", browser->session);
    fwrite("}", 1, sizeof "}", browser->commands);
    fflush(browser->commands);
}

const char *browser_call(Browser *browser, const char *method, const char *parameters)
{
    send_command(browser, method, parameters);
    const char *start = arena_printf(&browser->arena, "{\"id\":%u,", browser->serial), *reply;
    do
        reply = receive(browser);
    while (strncmp(reply, start, strlen(start)) != 0);
    if (strncmp(reply + strlen(start), "\"result\"", strlen("\"result\"")) != 0 ||
        strstr(reply, "\"exceptionDetails\""))
        fail_msg("%s %s: %s", method, parameters, reply);
    return reply;
}

static const char *string_member(Browser *browser, const char *reply, const char *key)
{
    const char *opening = arena_printf(&browser->arena, "\"%s\":\"", key);
    const char *start = strstr(reply, opening), *end;
    assert_non_null(start);
    start += strlen(opening);
    for (end = start; *end != '"'; end++)
        end += *end == '\\';
    return arena_string(&browser->arena, start, (size_t)(end - start));
}

static const char *quoted(Browser *browser, const char *text)
{
    Json json = {.arena = &browser->arena};
    json_string(&json, NULL, text);
    return json_finish(&json);
}

void browser_start(Browser *browser, const char *program, const char *folder)
{
    Arena *arena = &browser->arena;
    int commands[2] = {0}, replies[2] = {0};
    assert_true(pipe(commands) == 0 && pipe(replies) == 0);
    fcntl(commands[1], F_SETFD, FD_CLOEXEC); /* so that the browser sees the test end */
    signal(SIGPIPE, SIG_IGN);
    browser->process = fork();
    assert_true(browser->process >= 0);
    if (!browser->process)
        become_browser(program, arena_printf(arena, "--user-data-dir=%s/profile", folder),
                       commands[0], replies[1]);
    close(commands[0]);
    close(replies[1]);
    browser->commands = fdopen(commands[1], "w");
    browser->replies = fdopen(replies[0], "r");

    const char *reply = browser_call(browser, "Target.createTarget", "{\"url\":\"about:blank\"}");
    reply = browser_call(browser, "Target.attachToTarget",
                         arena_printf(arena, "{\"targetId\":\"%s\",\"flatten\":true}",
                                      string_member(browser, reply, "targetId")));
    browser->session = string_member(browser, reply, "sessionId");
    browser_call(browser, "Page.enable", "{}");
    browser_call(browser, "Runtime.enable", "{}");
    browser_call(browser, "Network.enable", "{}");
    browser_call(browser, "Emulation.setDeviceMetricsOverride",
                 "{\"width\":1400,\"height\":900,\"deviceScaleFactor\":1,\"mobile\":false}");
}

void browser_stop(Browser *browser)
{
    if (browser->commands) {
        browser->session = NULL;
        send_command(browser, "Browser.close", "{}");
        fclose(browser->commands);
        /* Its helpers hold the pipe until they have finished with the profile. */
        while (fgetc(browser->replies) != EOF)
            continue;
        fclose(browser->replies);
        waitpid(browser->process, NULL, 0);
    }
    arena_free(&browser->arena);
}

void browser_open(Browser *browser, const char *folder, const char *file)
{
    const char *address = arena_printf(&browser->arena, "file://%s/%s", folder, file);
    browser_evaluate(browser, "0"); /* the last page's events come first */
    browser->requests = browser->exceptions = 0;
    send_command(browser, "Page.navigate",
                 arena_printf(&browser->arena, "{\"url\":%s}", quoted(browser, address)));
    while (!strstr(receive(browser), "\"method\":\"Page.loadEventFired\""))
        continue;
}

const char *browser_evaluate(Browser *browser, const char *expression)
{
    const char *script =
        arena_printf(&browser->arena,
                     "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"
                     ".then(() => String(%s))",
                     expression);
    const char *parameters = arena_printf(
        &browser->arena, "{\"expression\":%s,\"awaitPromise\":true}", quoted(browser, script));
    return string_member(browser, browser_call(browser, "Runtime.evaluate", parameters), "value");
}

void browser_press(Browser *browser, const char *key)
{
    /* The browser's own handling, of focus and buttons, goes by the code and the text. */
    const char *more = !strcmp(key, "Tab")     ? ",\"windowsVirtualKeyCode\":9"
                       : !strcmp(key, "Enter") ? ",\"windowsVirtualKeyCode\":13,\"text\":\"\\r\""
                                               : "";
    static const char *const types[] = {"keyDown", "keyUp"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        browser_call(browser, "Input.dispatchKeyEvent",
                     arena_printf(&browser->arena, "{\"type\":\"%s\",\"key\":\"%s\"%s}", types[i],
                                  key, more));
}

void browser_point(Browser *browser, const char *element, bool click)
{
    static const char *const types[] = {"mouseMoved", "mousePressed", "mouseReleased"};
    Arena *arena = &browser->arena;
    const char *box = arena_printf(arena, "%s.getBoundingClientRect()", element);
    const char *x = browser_evaluate(browser, arena_printf(arena, "%s.left + 6", box));
    const char *y = browser_evaluate(browser, arena_printf(arena, "%s.top + 6", box));
    for (size_t i = 0; i < (click ? COUNT_OF(types) : 1); i++)
        browser_call(browser, "Input.dispatchMouseEvent",
                     arena_printf(arena, "{\"type\":\"%s\",\"x\":%s,\"y\":%s%s}", types[i], x, y,
                                  i ? ",\"button\":\"left\",\"clickCount\":1" : ""));
}
