//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/dustin/go-humanize"

	"gleaner.dev/gleaner/test/internal/browser"
	"gleaner.dev/gleaner/test/internal/measure"
)

var pageAddress = regexp.MustCompile(`(http://\S+/)(#token=\S+)\n`)

// timePages times views from the start of gleaner ui until an open browser shows the number of targets.
func (r *cliRig) timePages(ctx context.Context, add func(cliTiming, error)) error {
	tab, stop := browser.New(ctx, ".tools/bin/chromium", r.file("browser"), time.Minute)
	defer stop()
	if err := chromedp.Do(tab, chromedp.Navigate("about:blank")); err != nil {
		return fmt.Errorf("start Chromium: %w", err)
	}
	for _, view := range []struct{ name, selector string }{{"hierarchy", ".tree"}, {"targets", ".pager"}} {
		row := cliRow{name: "ui, until it shows the " + view.name, goal: 2 * time.Second}
		shows := fmt.Sprintf(`Boolean(document.querySelector(%q)?.innerText.includes(%q))`, view.selector, humanize.Comma(int64(r.targets())))
		add(r.time(row, func() (time.Duration, error) { return r.openPage(ctx, tab, view.name, shows) }))
	}
	return nil
}

func (r *cliRig) openPage(ctx, tab context.Context, view, shows string) (cpu time.Duration, err error) {
	p, err := r.run(ctx, filepath.Join(r.bin, "gleaner"), "ui")
	if err != nil {
		return 0, err
	}
	defer p.stop(&err)
	tab, cancel := context.WithTimeout(tab, time.Minute)
	defer cancel()
	var address []string
	for ; address == nil; measure.Pause(tab, 5*time.Millisecond) {
		log, err := os.ReadFile(p.log)
		if err = errors.Join(err, tab.Err()); err != nil {
			return 0, err
		}
		address = pageAddress.FindStringSubmatch(string(log))
	}
	err = chromedp.Do(tab, chromedp.Navigate(address[1]+"?view="+view+address[2]))
	for shown := false; err == nil && !shown; measure.Pause(tab, 10*time.Millisecond) {
		shown, err = chromedp.Run(tab, chromedp.Evaluate[bool](shows))
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", shows, err)
	}
	used, err := p.usage()
	return used.cpu, err
}
