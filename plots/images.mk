# `make images` redraws the README's figure, by editing and running a script that `report` keeps.
.PHONY: images
images: $(BUILD)/goodput
	$(BUILD)/goodput report --scenario data/examples/long-cable.ini data/examples/long-cable.csv \
	    --output $(BUILD)/long-cable.html --keep $(BUILD)/figures
	sed -i -e 's/^# set title .*/set title "4xQDR between two sites: goodput against cable length"/' \
	    -e 's/^canvas_width = .*/canvas_width = 680; canvas_height = 420/' $(BUILD)/figures/cable.gp
	gnuplot $(BUILD)/figures/cable.gp
	cp $(BUILD)/figures/cable.svg docs/images/long-cable.svg
