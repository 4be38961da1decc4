# `make images` redraws the README's figure, by editing and running a script that `report` keeps.
.PHONY: images
images: $(BUILD)/goodput
	$(BUILD)/goodput report --scenario data/examples/long-cable.ini data/examples/long-cable.csv \
	    --output $(BUILD)/long-cable.html --keep $(BUILD)/figures
	sed -i -e 's/^# set title .*/set title "4xQDR between two sites: goodput against cable length"/' \
	    -e 's/ size 480,[0-9]* / size 680,420 /' \
	    -e 's|^\( *\)screen_x(pixels) = .*|\1screen_x(pixels) = pixels / 480.0; screen_y(pixels) = pixels / 420.0|' \
	    $(BUILD)/figures/cable.gp
	gnuplot $(BUILD)/figures/cable.gp
	cp $(BUILD)/figures/cable.svg docs/images/long-cable.svg
