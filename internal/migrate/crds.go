package migrate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/deploy"
)

const (
	podLogsCRD   = "podlogs.monitoring.grafana.com"
	alloyVersion = "v1alpha2"

	helmPolicy  = "helm.sh/resource-policy"
	argoOptions = "argocd.argoproj.io/sync-options"
	fluxPrune   = "kustomize.toolkit.fluxcd.io/prune"
)

// oldCRDs are those that come with the old operator. True marks the ones that Gleaner's replace.
var oldCRDs = map[string]bool{
	"grafanaagents.monitoring.grafana.com": true, "metricsinstances.monitoring.grafana.com": true,
	"logsinstances.monitoring.grafana.com": true, "integrations.monitoring.grafana.com": true, podLogsCRD: true,
	"servicemonitors.monitoring.coreos.com": false, "podmonitors.monitoring.coreos.com": false, "probes.monitoring.coreos.com": false,
}

var (
	crdUnprotected = Topic{
		Blocker, "crd-unprotected", "The tool that installed these CRDs may delete them when you remove the old operator, and every agent and monitor would go with them.",
		"Annotate them first, as the steps do.",
	}
	crdInRelease = Topic{
		Note, "crd-in-helm-release", "`helm uninstall` deletes these CRDs whatever annotations you give them, as it reads only the release's own manifest. `helm upgrade` honours the annotation.",
		"Never uninstall the release while it has them. The last step says how to retire it.",
	}
	crdRestored = Topic{
		Note, "crd-restored", "Their owner can put back the old schemas, which lack status and drop Gleaner's own fields, such as trustedNamespaces.",
		"Once they are protected, take them out of its source: skipCrds for Argo CD, upgrade.crds: Skip for a HelmRelease.",
	}
	crdClash = Topic{
		Blocker, "crd-versions", "Gleaner's CRD of the same name lacks a version that this one has. Applying it would fail, or take that version from its users.",
		"Move the objects to v1alpha1, and remove the other version from spec.versions and status.storedVersions.",
	}
	podLogsShared = Topic{
		Change, "alloy-podlogs", "The PodLogs CRD is Alloy's, and a cluster holds only one of that name. The steps leave it alone. Gleaner reads no v1alpha2 PodLogs.",
		"Metrics, Events and a LogsInstance's additionalScrapeConfigs need no PodLogs.",
	}
	podLogsUnserved = Topic{
		Blocker, "podlogs-unserved", "These PodLogs are v1alpha1, which Alloy's CRD does not serve.",
		"Collect those logs with Alloy or with additionalScrapeConfigs, or give up Alloy's CRD.",
	}
)

// crd is a CustomResourceDefinition without its schemas.
type crd struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Versions []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
		} `json:"versions"`
	} `json:"spec"`
	Status struct {
		StoredVersions []string `json:"storedVersions"`
	} `json:"status"`
}

func (c *crd) object() Object { return Object{Kind: crdKind.Name, Name: c.Name} }

func (c *crd) served() (versions []string) {
	for _, version := range c.Spec.Versions {
		if version.Served {
			versions = append(versions, version.Name)
		}
	}
	return versions
}

// clashes reports whether a version that Gleaner's lacks is served, or may still be in storage.
func (c *crd) clashes() bool {
	return slices.ContainsFunc(append(c.served(), c.Status.StoredVersions...), func(v string) bool { return v != v1alpha1.GroupVersion.Version })
}

// checkCRDVersions returns the names of those that are not to be replaced.
func (a *analysis) checkCRDVersions() (kept []string) {
	unserved := len(a.in.alloyPodLogs) > 0
	for _, object := range a.in.alloyPodLogs {
		a.add(podLogsShared, object, "apiVersion", "is "+alloyVersion)
		kept = []string{podLogsCRD}
	}
	for _, c := range a.in.crds {
		if !oldCRDs[c.Name] || !c.clashes() {
			continue
		}
		topic, detail := crdClash, "serves "+listed(c.served())
		if c.Name == podLogsCRD {
			topic, unserved = podLogsShared, !slices.Contains(c.served(), v1alpha1.GroupVersion.Version)
		}
		if len(c.Status.StoredVersions) > 0 {
			detail += ", and has stored " + listed(c.Status.StoredVersions)
		}
		a.add(topic, c.object(), "spec.versions", detail)
		kept = append(kept, c.Name)
	}
	for _, podLogs := range a.in.objects.Monitors[v1alpha1.PodLogsKind] {
		if unserved {
			a.add(podLogsUnserved, objectOf(v1alpha1.PodLogsKind, podLogs), "apiVersion", "")
		}
	}
	return kept
}

// applyCRDs takes all of the chart's, unless one is to be left alone.
func (a *analysis) applyCRDs(kept []string) Step {
	step := Step{Title: "Apply Gleaner's CRDs", Advice: []string{"They take every field that the old ones took, and the old operator runs under them."}}
	apply := func(files ...string) string {
		args := []string{"apply", "--server-side", "--force-conflicts"}
		for _, file := range files {
			args = append(args, "--filename="+file)
		}
		return a.options.kubectl("", args...)
	}
	chart := a.options.Chart
	if len(kept) == 0 {
		step.Commands = []string{shellescape.QuoteCommand([]string{"helm", "show", "crds", "--", chart}) + " | " + apply("-")}
		return step
	}
	step.Advice = append(step.Advice, "This leaves "+listed(slices.Compact(kept))+" as it is.")
	if strings.HasSuffix(chart, ".tgz") {
		step.Commands = []string{shellescape.QuoteCommand(append([]string{"tar", "-xzOf", chart}, crdFiles("gleaner", kept)...)) + " | " + apply("-")}
	} else {
		step.Commands = []string{apply(crdFiles(chart, kept)...)}
	}
	return step
}

func crdFiles(chart string, but []string) (files []string) {
	entries, _ := deploy.CRDs.ReadDir("crds") // It is built in.
	for _, entry := range entries {
		if group, plural, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".yaml"), "_"); !entry.IsDir() && !slices.Contains(but, plural+"."+group) {
			files = append(files, path.Join(chart, "crds", entry.Name()))
		}
	}
	return files
}

// protectCRDs covers a monitors' CRD only if it came with the old operator. Another's stays with its owner.
func (a *analysis) protectCRDs(kept []string) Step {
	var leaving []owner
	for _, old := range a.operators {
		leaving = append(leaving, old.owners...)
	}
	replaced := func(c *crd) bool { return oldCRDs[c.Name] && !slices.Contains(kept, c.Name) }
	for _, c := range a.in.crds {
		if replaced(c) {
			leaving = append(leaving, ownersOf(c)...)
		}
	}
	byAnnotations := map[string][]string{}
	for _, c := range a.in.crds {
		_, old := oldCRDs[c.Name]
		for _, by := range ownersOf(c) {
			if !old || !slices.Contains(leaving, by) {
				continue
			}
			a.noteOwner(c, by, replaced(c))
			if lacking := protection(c, by, replaced(c)); len(lacking) > 0 {
				a.add(crdUnprotected, c.object(), "metadata.annotations", fmt.Sprintf("belongs to %s, and lacks %s", by, strings.Join(lacking, " ")))
				key := strings.Join(lacking, "\n")
				byAnnotations[key] = append(byAnnotations[key], "crd/"+c.Name)
			}
		}
	}
	step := Step{Title: "Protect the CRDs"}
	for _, key := range slices.Sorted(maps.Keys(byAnnotations)) {
		args := slices.Concat([]string{"annotate", "--overwrite"}, byAnnotations[key], strings.Split(key, "\n"))
		if strings.Contains(key, "fluxcd.io") {
			args = append(args, fluxKeeps)
		}
		step.Commands = append(step.Commands, a.options.kubectl("", args...))
	}
	return step
}

// protection returns the annotations that a CRD lacks. Each tool reads them from the live object
// before it prunes. Flux's also stop it from putting the old schema back.
func protection(c *crd, by owner, replaced bool) (lacking []string) {
	want := func(name, value string) {
		if c.Annotations[name] != value && c.Labels[name] != value {
			lacking = append(lacking, name+"="+value)
		}
	}
	switch by.tool {
	case helm:
		if c.Annotations[helmPolicy] != "keep" {
			lacking = append(lacking, helmPolicy+"=keep")
		}
	case fluxKustomization:
		if want(fluxPrune, "disabled"); replaced {
			want(fluxReconcile, "disabled")
		}
	case argoCD:
		options := strings.FieldsFunc(c.Annotations[argoOptions], func(r rune) bool { return r == ',' || r == ' ' })
		if !slices.Contains(options, "Prune=false") || !slices.Contains(options, "Delete=false") {
			options = slices.DeleteFunc(options, func(o string) bool { return strings.HasPrefix(o, "Prune=") || strings.HasPrefix(o, "Delete=") })
			lacking = append(lacking, argoOptions+"="+strings.Join(append(options, "Prune=false", "Delete=false"), ","))
		}
	case fluxHelmRelease: // It deletes only through Helm, whose marks are then there too.
	}
	return lacking
}

func (a *analysis) noteOwner(c *crd, by owner, replaced bool) {
	if by.tool == helm && !writtenBy(c, "helm", helmPolicy) {
		a.add(crdInRelease, c.object(), "", "is a template of "+by.String())
		a.holdCRDs[by] = true
	}
	if replaced && by.tool != fluxKustomization {
		a.add(crdRestored, c.object(), "", "belongs to "+by.String())
	}
}
