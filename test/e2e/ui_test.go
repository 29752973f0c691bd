//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	remotev1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/test/internal/browser"
)

const (
	uiMarkup = `<img src=x onerror=alert(1)><script>alert(2)</script>`
	// uiHostile also has the mark that turns text around, which the page must spell out.
	uiHostile      = uiMarkup + "\u202e"
	uiHostileShown = uiMarkup + `\u202e`
	// uiFleet is how many targets one monitor has: more than a page.
	uiFleet = 55
)

func TestWebPage(t *testing.T) {
	t.Parallel()
	b := newUIBrowser(t)
	m := uiTeam(t)
	address, stop := uiServe(t, "--namespace", m.name)

	b.open(address, "")
	uiHierarchy(b)
	uiKeyboard(b)
	uiTargets(b)
	uiCharts(b)
	uiRemoteClusters(b)
	uiThemes(b)
	uiNarrowWindow(b, address)
	shippers, _ := uiServe(t, "--namespace", "logging") // The quick start's.
	b.open(shippers, "view=shippers")
	b.see(`[aria-label="Log shippers"] tbody`, nodeName, "logging/node")
	b.requireSilence()

	uiRefusals(b, address, m.name)
	b.open(address, "")
	b.see(".tree", "/agent")
	stop()
	b.shortcuts("r")
	b.see("main", "gleaner ui does not answer", "This is what was last read", "/agent")
}

// uiTeam has healthy monitors enough to fold, and one each that is down, dropped, rejected and unselected.
func uiTeam(t *testing.T) *team {
	m := newTeam(t, "ui")
	failing := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	var outage atomic.Bool // It begins once the collector is ready, which waits for a first delivery.
	store := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if outage.Load() {
			http.Error(w, uiHostile, http.StatusServiceUnavailable)
		}
	})
	m.instance.Spec.RemoteWrite = []v1alpha1.RemoteWrite{{URL: store.URL + "/write"}}
	m.instance.Spec.ServiceMonitorSelector = &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "ignored", Operator: metav1.LabelSelectorOpDoesNotExist}},
	}
	healthy := m.expose("shop", serve(t, (&target{}).scrape))
	healthy.Spec.Endpoints[0].Interval = "5s"
	create(t, m.binding, m.agent, m.instance)
	variant := func(name string, change func(*promv1.ServiceMonitor, *promv1.Endpoint)) {
		monitor := healthy.DeepCopy()
		monitor.Name = name
		change(monitor, &monitor.Spec.Endpoints[0])
		create(t, monitor)
	}
	for i := range 10 {
		variant(fmt.Sprint("plain-", i), func(*promv1.ServiceMonitor, *promv1.Endpoint) {})
	}
	variant("fleet", func(monitor *promv1.ServiceMonitor, e *promv1.Endpoint) {
		for i := 1; i < uiFleet; i++ {
			monitor.Spec.Endpoints = append(monitor.Spec.Endpoints, promv1.Endpoint{Port: e.Port, Interval: e.Interval, Path: fmt.Sprint("/part-", i)})
		}
	})
	variant("hostile", func(_ *promv1.ServiceMonitor, e *promv1.Endpoint) {
		e.RelabelConfigs = []promv1.RelabelConfig{{TargetLabel: "motto", Replacement: new(uiHostile)}}
	})
	variant("dropping", func(_ *promv1.ServiceMonitor, e *promv1.Endpoint) {
		e.RelabelConfigs = []promv1.RelabelConfig{{Action: "drop", SourceLabels: []promv1.LabelName{"__meta_kubernetes_service_name"}, Regex: "shop"}}
	})
	variant("locked", func(_ *promv1.ServiceMonitor, e *promv1.Endpoint) {
		e.BasicAuth = &promv1.BasicAuth{Username: secretKey("absent", "user"), Password: secretKey("absent", "password")}
	})
	variant("stray", func(monitor *promv1.ServiceMonitor, _ *promv1.Endpoint) {
		monitor.Labels = map[string]string{"ignored": "yes"}
	})
	create(t, m.expose("crashing", failing))

	// The operator does not watch this namespace for them, so the status stays as it is written here.
	remote := &remotev1.RemoteCluster{ObjectMeta: named(m.name, "far"), Spec: remotev1.RemoteClusterSpec{Kubeconfig: remotev1.KubeconfigReference{Name: "far"}}}
	create(t, remote)
	remote.Status = remotev1.RemoteClusterStatus{Server: "javascript:alert(3)", Services: []remotev1.ServiceStatus{
		{Name: "prometheus", URL: "javascript:alert(4)", FailedLink: remotev1.LinkAccess, Message: uiHostile, ObservedAt: metav1.Now()},
	}}
	require.NoError(t, cluster.Status().Update(t.Context(), remote))
	m.awaitCondition(v1alpha1.ConditionAvailable, metav1.ConditionTrue, "")
	outage.Store(true)
	return m
}

// uiSettled reads the cluster again whenever the page is idle, until the element shows the text.
func uiSettled(b *uiBrowser, selector, text string) {
	b.Helper()
	b.expect(fmt.Sprintf(`{
		const shown = [...document.querySelectorAll(%q)].map((one) => one.innerText).join("\n");
		if (!shown.includes(%q) && !(Date.now() - window.asked < 500)) {
			window.asked = Date.now();
			document.querySelector("[aria-label='Read the cluster again']:not([data-busy])")?.click();
		}
		shown;
	}`, selector, text), text)
}

func uiHierarchy(b *uiBrowser) {
	uiSettled(b, ".tree", "12 healthy")
	uiSettled(b, `[data-cut][data-key$="/crashing"]`, "503")
	b.see("[data-cut] > .node", "/locked", "absent", "/stray")
	b.see(`[data-key="unselected"]`, "/stray")
	b.expect(`location.href.includes("token")`, "false")

	b.count(`[data-key$="/plain-3"]`, 0)
	b.click(".node", "12 healthy")
	b.count(`[data-key$="/plain-3"]`, 1)
	b.do(chromedp.Reload())
	b.count(`[data-key$="/plain-3"]`, 1)
	b.click(".choices a", "Problems")
	b.count(`[data-key$="/plain-3"]`, 0)

	b.click(".node", "/locked")
	b.see(`.chain > [data-state="broken"]`, "absent", "Fix:")
	b.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	b.count(".panel", 0)
}

func uiKeyboard(b *uiBrowser) {
	b.shortcuts("1", "/")
	b.press("$")
	b.see("main", "Nothing matches")
	b.press(kb.Backspace, "crash")
	b.count("[role=treeitem]", 3)
	b.press(strings.Repeat(kb.Tab, 6), kb.Home) // Past the five totals, which are links.
	b.focusIsOn("/agent")
	b.press(kb.ArrowRight, kb.ArrowDown)
	b.focusIsOn("/crashing")
	b.expect("getComputedStyle(document.activeElement.firstChild).outlineStyle", "solid")
	b.press(kb.Enter)
	b.focusIsOn("panel-title")
	b.see(`.chain > [data-state="broken"]`, "503")
	b.press(kb.Escape)
	b.focusIsOn("/crashing")
	b.press(kb.ArrowLeft)
	b.focusIsOn("/instance")

	b.shortcuts("e")
	b.press("svc/shop", kb.Enter)
	b.see(".panel", "gleaner explain -n", "service/shop")
	b.press(kb.Escape)
	b.focusIsOn("finder")
	b.press(kb.Tab, "?")
	b.see("dialog[open]", "Go to a view")
	b.press(kb.Escape)
	b.count("dialog[open]", 0)
}

func uiTargets(b *uiBrowser) {
	const rows = `[aria-label="Targets"] tbody tr`
	const current = `[aria-busy="false"] ` + rows
	b.shortcuts("2", "/")
	b.press("fleet")
	uiSettled(b, ".pager", fmt.Sprint("1–50 of ", uiFleet))
	b.count(current, 50)
	remember := fmt.Sprintf(`window.seen = new Set([...window.seen ?? [], ...[...document.querySelectorAll(%q)].map((row) => row.dataset.key)]); window.seen.size`, rows)
	b.expect(remember, "50")
	b.click(".pager button", "Next")
	b.count(rows, uiFleet-50)
	b.expect(remember, fmt.Sprint(uiFleet))

	b.click(".tabs a", "Targets")
	b.shortcuts("/")
	b.press("motto=")
	b.see(current, "/hostile")
	b.count(rows, 1)
	b.click(rows+" a", "http://")
	b.see(`[aria-label="After relabelling"] [data-state="ok"]`, "motto", uiHostileShown)
	b.see(`[aria-label="Before relabelling"]`, "__meta_kubernetes_service_name")
	b.count("main img, aside img, body script", 0)

	b.click(".tabs a", "Targets")
	b.click(".choices a", "Dropped")
	b.shortcuts("/")
	b.press("dropping")
	b.see(current, "/dropping")
	b.count(rows, 1)
	b.click(rows+" a", nodeIP)
	b.see(".panel .facts", "relabelings[0]")
	b.see(`[aria-label="Before relabelling"] [data-state="warning"]`, "__meta_kubernetes_service_name")
}

func uiCharts(b *uiBrowser) {
	b.shortcuts("3")
	uiSettled(b, `[aria-label="Series by monitor"] tbody tr:first-child`, "/fleet")
	b.click(".bars a", "scrape_number")
	b.count(`[aria-label="Series by metric"] tbody tr`, 1)
	uiSettled(b, `[aria-label="Series by monitor"] tbody tr:first-child td:nth-child(3)`, fmt.Sprint(uiFleet))

	b.shortcuts("4")
	uiSettled(b, `table[aria-label="Destinations"] [data-state]`, uiMarkup)
	b.count("main img, body script", 0)
	b.see(`table[aria-label="Collectors"]`, "agent-0", nodeName)
	b.shortcuts("r")
	b.expect(`document.querySelector(".plot")?.ariaValueNow > 0 && !document.querySelector("[data-busy]")`, "true")
	b.expect(`/→ \S+ [1-9]/.test(document.querySelector(".plot").ariaValueText)`, "true")
	b.do(chromedp.Focus(".plot"))
	b.press(kb.Home)
	b.expect(`document.querySelector(".plot").ariaValueNow === "0"`, "true")
}

func uiRemoteClusters(b *uiBrowser) {
	b.shortcuts("6")
	b.see("main section", "/far", "javascript:alert(3)", "javascript:alert(4)", uiHostileShown)
	b.see(`.path li:has([data-state="broken"])`, "Access")
	b.count(`main img, body script, a[href^="javascript"]`, 0)
}

func uiThemes(b *uiBrowser) {
	const brightness = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] > 128 ? "light" : "dark"`
	prefer := func(scheme string) {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		require.NoError(b, err)
		b.expect(fmt.Sprintf(`matchMedia("(prefers-color-scheme: %s)").matches`, scheme), "true")
	}
	prefer("dark")
	b.expect(brightness, "dark")
	b.shortcuts("t")
	b.expect(brightness, "light")
	prefer("light")
	b.shortcuts("t")
	b.do(chromedp.Reload())
	b.expect(brightness, "dark")
	b.click("#theme", "")
	b.expect(brightness, "light")
}

func uiNarrowWindow(b *uiBrowser, address string) {
	b.do(chromedp.EmulateViewport(375, 700))
	b.open(address, "")
	b.see(".tree", "/crashing")
	b.expect(`[document.documentElement, document.querySelector("main")].every((one) => one.scrollWidth <= one.clientWidth)`, "true")
	b.do(chromedp.EmulateViewport(1440, 900))
}

func uiRefusals(b *uiBrowser, address, namespace string) {
	b.open(strings.Replace(address, "127.0.0.1", browser.Rebound, 1), "")
	b.see("body", "This page answers only as")

	b.open(address+"X", "")
	b.see("[role=alert]", "This tab lacks the token")

	b.open(address, "explain=Pod/"+namespace+"/absent")
	b.see(".panel [role=alert]", "It is not there")

	nobody, _ := uiServe(b.T, "--namespace", namespace, "--as", "nobody")
	b.open(nobody, "explain=ServiceMonitor/"+namespace+"/locked")
	b.see(".panel [role=alert]", "You lack a permission", "servicemonitors")
	b.see("main", "you may not")
}
