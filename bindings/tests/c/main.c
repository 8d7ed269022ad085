// Runs the test that its argument names.
#include "check.h"

int main(int count, char **arguments) {
    const Test *groups[] = {CALL_TESTS, VIEW_TESTS};
    for (size_t group = 0; count == 2 && group < sizeof groups / sizeof *groups; group++) {
        for (const Test *test = groups[group]; test->name; test++) {
            if (strcmp(arguments[1], test->name)) continue;
            test->run();
            return 0;
        }
    }
    fputs("give the name of a test\n", stderr);
    return 2;
}
