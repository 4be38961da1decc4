# Sources, tests and commands are found by folder. A *.mk file beside them adds its own targets.
#   BUILD=dir    where everything is written (default: build)
#   VERBS=0      build without rdma-core, libpci and hwloc; probe and measure then say so
#   PDF=0        build without Pango, cairo and librsvg; report then writes only HTML
#   SANITIZE=1   AddressSanitizer and UBSan
#   WERROR=1     warnings are errors

VERSION := 1.1.0
BUILD ?= build
VERBS ?= 1
CFLAGS ?= -O2 -g
.DEFAULT_GOAL := all

STRICT := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
          -Wcast-qual -Wwrite-strings -Wformat=2 -Wno-format-truncation -Wvla
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined \
              -fsanitize=float-cast-overflow -fno-sanitize-recover=all)
PREPROCESS = -std=c11 -D_GNU_SOURCE -DGP_VERSION='"$(VERSION)"' -DGP_VERBS=$(VERBS) \
             -I. -Iinclude -I$(BUILD)/generated $(CPPFLAGS)
# Contraction is off so that every compiler and processor simulates the same picoseconds.
COMPILE = $(CC) $(PREPROCESS) $(STRICT) $(if $(WERROR),-Werror) -fPIC -fno-semantic-interposition \
          -ffp-contract=off -fopenmp $(SANITIZERS) $(CFLAGS)
LINK = $(CC) -fopenmp $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
LIBRARIES := -lgsl -lgslcblas -ljansson -linih -lcsv -lexpat -lm

LIBRARY_SOURCES := $(sort $(shell find $(wildcard model sim calibrate plots) -name '*.c'))
PROGRAM_SOURCES := $(sort $(filter-out cli/manual/%,$(shell find cli -name "*.c")))
UNIT_SOURCES := $(sort $(wildcard tests/*.c) \
                  $(shell find $(addprefix tests/,model sim calibrate plots) -name "*.c"))
EMBEDDED := $(sort $(wildcard data/catalogue/*.ini data/*.ini data/*.csv plots/templates/*))
COMMANDS := $(sort $(patsubst cli/commands/%.c,%,$(wildcard cli/commands/*.c)))

include $(sort $(wildcard */*.mk */*/*.mk))

objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/objects/embedded.o
PROGRAM_OBJECTS := $(call objects,$(PROGRAM_SOURCES))
UNIT_OBJECTS := $(call objects,$(UNIT_SOURCES))

include install.mk

.PHONY: all deps demo test test-unit test-cli bench format lint clean FORCE
all: $(BUILD)/goodput

deps:
	@.ci/deps build $(if $(filter 1,$(VERBS)),verbs) $(if $(PDF_PROGRAM),pdf)

# `make -j deps test` must not start to compile before the headers are installed.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

demo: $(BUILD)/goodput
	$(BUILD)/goodput predict --hca connectx-2 --link QDR --pcie gen2x8 --switch infiniscale-iv \
	    --vls 8 --cable 5m,5m,200m,5m --mtu 2048

test: test-unit test-cli

# ONLY=word runs the suites or scripts whose names hold that word.
test-unit: $(BUILD)/unit-tests
	$(BUILD)/unit-tests $(ONLY)

test-cli: $(BUILD)/goodput
	GOODPUT=$(abspath $(BUILD)/goodput) VERBS=$(VERBS) tests/cli/run $(ONLY)

bench: $(BUILD)/goodput
	GOODPUT=$(abspath $(BUILD)/goodput) tests/bench/run $(ONLY)

$(BUILD)/goodput: $(PROGRAM_OBJECTS) $(BUILD)/libgoodput.a
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/libgoodput.a
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ -lcunit $(LIBRARIES)

$(BUILD)/libgoodput.a: $(LIBRARY_OBJECTS) $(BUILD)/generated/sources
	@rm -f $@ && $(AR) qcs $@ $(LIBRARY_OBJECTS)

$(BUILD)/objects/%.o: %.c $(BUILD)/generated/flags | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/objects/embedded.o: $(BUILD)/generated/embedded.c model/base/embedded.h $(BUILD)/generated/flags
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

$(BUILD)/generated/embedded.c: model/base/embed $(EMBEDDED) $(BUILD)/generated/sources
	@model/base/embed $(EMBEDDED) >$@.new && mv $@.new $@

$(BUILD)/objects/cli/call/commands.o: $(BUILD)/generated/commands.inc

# These three are rewritten only when their text changes, so that only then do others rebuild.
remember = @mkdir -p $(@D) && text='$(subst ',,$(1))' && \
           { echo "$$text" | cmp -s - $@ || echo "$$text" >$@; }
$(BUILD)/generated/flags: FORCE | $(AFTER_DEPS)
	$(call remember,$(COMPILE))
$(BUILD)/generated/sources: FORCE
	$(call remember,$(LIBRARY_SOURCES) $(EMBEDDED))
$(BUILD)/generated/commands.inc: FORCE
	$(call remember,$(foreach name,$(COMMANDS),COMMAND($(name))))

# FILES="a.c b.h" narrows `format` and `lint` to those files.
FILES ?= $(shell find $(wildcard include model sim calibrate plots cli tests docs data packaging .ci) -type f)
SCRIPTS = $(shell grep -lsE '^\#!/.*(ba)?sh$$|^\# shellcheck shell' $(filter-out %.md,$(FILES)))

format:
	@clang-format -i $(filter %.c %.h %.cc,$(FILES))

lint: $(BUILD)/generated/commands.inc
	$(if $(filter %.c %.h %.cc,$(FILES)),@clang-format --dry-run --Werror $(filter %.c %.h %.cc,$(FILES)))
	$(if $(SCRIPTS),@shellcheck -x $(SCRIPTS))
	$(if $(filter %.py,$(FILES)),@flake8 $(filter %.py,$(FILES)) && \
	    MYPYPATH=data/examples mypy --strict --cache-dir=$(BUILD)/mypy $(filter %.py,$(FILES)))
	@echo $(filter %.c,$(FILES)) | xargs -r -n 1 -P "$$(nproc)" .ci/tidy $(PREPROCESS)

clean:
	rm -rf $(BUILD)

-include $(LIBRARY_OBJECTS:.o=.d) $(PROGRAM_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
