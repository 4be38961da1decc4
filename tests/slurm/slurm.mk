.PHONY: test-slurm
test-slurm: $(BUILD)/goodput
	GOODPUT=$(abspath $(BUILD)/goodput) tests/slurm/run $(ONLY)
