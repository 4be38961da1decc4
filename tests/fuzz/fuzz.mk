# `make fuzz` builds every tests/fuzz/fuzz_NAME.c with libFuzzer and the sanitizers, and runs each in
# turn from tests/fuzz/seeds/NAME. It needs clang (.ci/deps fuzz).
#   ONLY=word         the targets whose names hold that word
#   FUZZ_SECONDS=60   how long each runs
# What a run learns stays in $(BUILD)/fuzz/corpus, and an input that fails is left in $(BUILD)/fuzz.

FUZZ_SECONDS ?= 60
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_NAMES := $(strip $(foreach name,$(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c)), \
                $(if $(ONLY),$(if $(findstring $(ONLY),$(name)),$(name)),$(name))))

.PHONY: fuzz
fuzz:
	$(if $(FUZZ_NAMES),,$(error no fuzz target's name holds '$(ONLY)'))
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=1 VERBS=0 WERROR= \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link -fno-openmp -w' $(FUZZ_NAMES:%=$(FUZZ_BUILD)/fuzz_%)
	@set -e; for name in $(FUZZ_NAMES); do \
	    echo "== $$name"; \
	    mkdir -p $(FUZZ_BUILD)/corpus/$$name; \
	    $(FUZZ_BUILD)/fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=10 \
	        -verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$$name- \
	        $(FUZZ_BUILD)/corpus/$$name $$(ls -d tests/fuzz/seeds/$$name/ 2>/dev/null); \
	done

$(BUILD)/fuzz_%: tests/fuzz/fuzz_%.c tests/fuzz/one_thread.c $(wildcard tests/fuzz/*.h) $(BUILD)/libgoodput.a
	$(COMPILE) -fsanitize=fuzzer -o $@ $(filter %.c %.a,$^) $(LIBRARIES)
