package translate

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

var (
	autoscrapePath = configPath.Child("autoscrape")
	customPath     = specPath.Child("exporter")
	// customName is safe in a label, a URL's path and a list.
	customName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,62}$`)
	// agentHostname is what the Grafana Agent called itself.
	agentHostname = fmt.Sprintf("${HOSTNAME}:%d", exporter.SidecarPort)
)

// exporter reads an Integration that makes metrics, and adds its container to the pod.
func (r *integrationRules) exporter(read *reader, integration *v1alpha1.Integration, pod *workload.IntegrationPod) *metricsplan.Exporter {
	spec := &integration.Spec
	parsed := read.parseExporter(r.metrics.agent, spec, pod.Files)
	if parsed == nil {
		return nil
	}
	pod.Exporter = &workload.Exporter{Run: parsed.Run, OwnImage: spec.Image}
	planned := &metricsplan.Exporter{Name: spec.Name, Port: parsed.Run.Port, Drop: parsed.Run.Drop, Renames: parsed.Run.Renames}
	for _, target := range parsed.Run.Targets {
		params := url.Values{}
		for name, value := range target.Params {
			params.Set(name, value)
		}
		planned.Targets = append(planned.Targets, metricsplan.ExporterTarget{Path: target.Path, Params: params, Labels: targetLabels(spec.Name, parsed, target.Labels)})
	}
	switch {
	case spec.Exporter != nil:
		planned.Port, planned.Targets = spec.Exporter.Port, read.custom(spec, pod.Exporter)
		planned.Targets[0].Labels = targetLabels(spec.Name, parsed, nil)
	case spec.Image != "" && parsed.Run.BuiltIn:
		read.fail(specPath.Child("image"), "names an exporter's image, and %s has none: remove it", spec.Name)
	}
	for name := range pod.Files {
		pod.Exporter.Credentials = pod.Exporter.Credentials || strings.HasPrefix(name, secretFiles+"/")
	}
	for _, file := range parsed.Reach.Files {
		read.mounted(file.Field, file.Value, pod)
	}
	read.checkLabels(parsed.Common)
	if parsed.Common.Autoscrape.Enable {
		planned.Autoscrape = r.autoscrape(read, integration, parsed)
	}
	if !read.trust.trusted {
		read.confineExporter(spec, parsed, planned, pod.Exporter)
	}
	return planned
}

// parseExporter returns nil for a config with mistakes.
func (r *reader) parseExporter(agent *v1alpha1.GrafanaAgent, spec *v1alpha1.IntegrationSpec, files map[string][]byte) *exporter.Integration {
	parse := exporter.Parse
	if spec.Exporter != nil {
		parse = exporter.ParseCommon
		if !customName.MatchString(spec.Name) {
			r.fail(specPath.Child("name"), "gives the job label and the path of the metrics: use up to 63 letters, digits, dots, dashes and underscores")
			return nil
		}
	}
	config := newConfigExpander(r, agent)
	readFile := func(name string) (string, bool) {
		below, isBelow := strings.CutPrefix(path.Clean(name), workload.IntegrationFiles+"/")
		content, found := files[below]
		return string(content), isBelow && found
	}
	parsed, errs := parse(spec.Name, spec.Config.Raw, exporter.Options{AllNodes: spec.Type.AllNodes, Expand: config.expand, ReadFile: readFile})
	if config.guessed && len(errs) > 0 {
		r.note(configPath, "was not checked: it depends on a variable whose value is not in the input")
		return nil
	}
	if r.errs = append(r.errs, errs...); parsed != nil {
		r.notes, parsed.Run.Credentials = append(r.notes, parsed.Notes...), parsed.Run.Credentials || config.secret
	}
	return parsed
}

// targetLabels are the Grafana Agent's. The collector expands them, so what is literal is escaped.
func targetLabels(name string, parsed *exporter.Integration, own map[string]string) map[string]string {
	instance := cmp.Or(parsed.Common.Instance, exporter.Escape(parsed.Run.Instance), agentHostname)
	labels := map[string]string{
		model.JobLabel: exporter.Escape(parsed.Run.Job), model.InstanceLabel: instance, "agent_hostname": agentHostname,
		"__meta_agent_integration_name": name, metricsplan.InstanceMetaLabel: instance, "__meta_agent_integration_autoscrape": "0",
	}
	if parsed.Common.Autoscrape.Enable {
		labels["__meta_agent_integration_autoscrape"] = "1"
	}
	maps.Copy(labels, parsed.Common.ExtraLabels)
	for name, value := range own {
		labels[name] = exporter.Escape(value)
	}
	return labels
}

func (r *reader) checkLabels(common exporter.Common) {
	r.expandable(configPath.Child("instance"), common.Instance)
	for _, name := range slices.Sorted(maps.Keys(common.ExtraLabels)) {
		r.expandable(configPath.Child("extra_labels").Key(name), common.ExtraLabels[name])
	}
}

// autoscrape leaves what the administrator enforces to Connect, so that it also binds a last good version.
func (r *integrationRules) autoscrape(read *reader, integration *v1alpha1.Integration, parsed *exporter.Integration) *metricsplan.Autoscrape {
	from, self := parsed.Common.Autoscrape, subject{kind: v1alpha1.IntegrationKind, Object: integration}
	if r.metricsErr != nil {
		read.errs = append(read.errs, fmt.Errorf("GrafanaAgent %s/%s: %w", r.metrics.agent.Namespace, r.metrics.agent.Name, r.metricsErr))
		return nil
	}
	job := metricsplan.Job{
		Name: "integration/" + self.GetNamespace() + "/" + self.GetName(),
		Timing: read.timing(autoscrapePath.Child("scrape_interval"), autoscrapePath.Child("scrape_timeout"),
			from.Interval.String(), from.Timeout.String(), r.metrics.timing),
		TargetRules: read.scrapeRules(autoscrapePath.Child("relabel_configs"), from.Relabel),
		MetricRules: read.scrapeRules(autoscrapePath.Child("metric_relabel_configs"), from.MetricRelabel),
	}
	if label := r.metrics.enforcedLabel(self); label != "" {
		read.note(autoscrapePath, fmt.Sprintf("gets %s=%q on every series, from enforcedNamespaceLabel, unless excludedFromEnforcement lists this Integration", label, self.GetNamespace()))
	}
	return &metricsplan.Autoscrape{Instance: from.MetricsInstance, Job: job}
}

// scrapeRules holds rules in Prometheus's spelling to what holds for a monitor's.
func (r *reader) scrapeRules(at *field.Path, rules []commonplan.Rule) []commonplan.Rule {
	for i, rule := range rules {
		_, err := rule.Config(nil, r.names)
		r.check(at.Index(i), err)
		r.notExpanded(at.Index(i).Child("regex"), rule.Regex)
		if !r.trust.trusted {
			r.noteSetVariable(at.Index(i).Child("replacement"), rule.Replacement+" "+rule.Regex)
		}
	}
	r.checkGrowth(at, rules)
	return rules
}

// custom reads spec.exporter, and returns its one target without labels.
func (r *reader) custom(spec *v1alpha1.IntegrationSpec, into *workload.Exporter) []metricsplan.ExporterTarget {
	from := spec.Exporter
	if spec.Image != "" {
		r.fail(specPath.Child("image"), "is set, and so is spec.exporter.image: remove it")
	}
	if from.Port == exporter.SidecarPort {
		r.fail(customPath.Child("port"), "%d is the collector's, which shares the pod: make the exporter listen on another", from.Port)
	}
	into.Custom, into.OwnImage, into.Command, into.Args = true, from.Image, from.Command, from.Args
	into.User, into.Scratch, into.CloudIdentity, into.SecretEnv = workload.Nobody, []string{"/tmp"}, from.CloudIdentity, map[string]string{}
	for i, variable := range from.Env {
		r.customVariable(customPath.Child("env").Index(i), variable, into)
	}

	page, query, _ := strings.Cut(cmp.Or(from.Path, "/metrics"), "?")
	params, err := url.ParseQuery(query)
	if err != nil || !strings.HasPrefix(page, "/") {
		r.fail(customPath.Child("path"), "must begin with a slash, and any query must be percent-encoded")
	}
	return []metricsplan.ExporterTarget{{Path: page, Params: params}}
}

func (r *reader) customVariable(at *field.Path, variable v1alpha1.ExporterVariable, into *workload.Exporter) {
	if len(validation.IsEnvVarName(variable.Name)) > 0 || len(variable.Name) > 200 {
		r.fail(at.Child("name"), "is not a variable's name: use up to 200 letters, digits and underscores")
	}
	if variable.ValueFrom == nil {
		into.Variables = append(into.Variables, corev1.EnvVar{Name: variable.Name, Value: variable.Value})
		return
	}
	if variable.Value != "" {
		r.fail(at, "has both value and valueFrom: remove one")
	}
	value := r.keyRef(at.Child("valueFrom"), variable.ValueFrom.SecretKeyRef, variable.ValueFrom.ConfigMapKeyRef)
	if !utf8.Valid(value) || slices.Contains(value, 0) {
		r.fail(at.Child("valueFrom"), "is not text, as a variable must be: mount it with spec.secrets")
	}
	if value != nil {
		into.SecretEnv[variable.Name] = string(value)
	}
}
