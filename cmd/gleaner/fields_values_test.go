package main

const (
	secretA   = `{name: s, key: a}`
	secretB   = `{name: s, key: b}`
	twoURLs   = `"http://a", "http://b"`
	durations = `7s, 9s`
	proxy     = `proxyUrl: "http://proxy"`
	certs     = `{secret: {name: s, key: cert}}, {configMap: {name: s, key: cert2}}`
)

// values are tried in each field: by "Type.field", by field, by its type, or by the type's kind.
var values = map[string]string{
	"string": `a, b`, "bool": `true, false`, "int": `7, 9`, "int32": `7, 9`, "int64": `7, 9`,

	"Duration": durations, "URL": twoURLs, "ByteSize": `1KB`, "Quantity": `"1.5"`, "IntOrString": `7`, "Scheme": `HTTPS`,
	"SecretKeySelector": secretA + ", " + secretB, "SecretOrConfigMap": `{configMap: ` + secretB + `}`,
	"LabelSelector": `{}, {matchLabels: {a: b}}`, "TLSVersion": `TLS12`, "ScrapeProtocol": `PrometheusProto`, "SDFile": `a.json, b.json`,
	"SelectorMechanism": `RoleSelector`, "ServiceDiscoveryRole": `EndpointSlice`, "DNSRecordType": `A`,
	"NameValidationSchemeOptions": `UTF8`, "NameEscapingSchemeOptions": `Dots`, "AuthenticationMethodType": `SDK`,
	"KubernetesRole": `Pod, Endpoints, Service`, "OpenStackRole": `LoadBalancer`, "OpenStackAvailability": `Admin`, "HetznerRole": `Robot`,
	"OVHService": `DedicatedServer`, "DockerSwarmRole": `Tasks`, "ScalewayRole": `Baremetal`,

	"ca": certs, "cert": certs, "keySecret": `{name: s, key: key}, {name: s, key: key2}`,
	"action": `drop`, "proxyUrl": twoURLs, "zone": `fr-par-1, nl-ams-1`, "messageVersion": `V2.0`,
	"remoteTimeout": durations, "batchSendDeadline": durations, "minBackoff": durations, "maxBackoff": durations, "sendInterval": durations,
	"maxWALTime": durations, "remoteFlushDeadline": durations, "minWALTime": durations, "walTruncateFrequency": durations,
	"scrapeInterval": `30s`, "scrapeTimeout": durations, "additionalScrapeConfigs": `{name: s, key: jobs}`,

	"RemoteWrite.url": twoURLs, "KubernetesSDConfig.apiServer": twoURLs, "K8SSelectorConfig.field": `a=b`, "ScrapeClass.name": `""`,
	"ScalewaySDConfig.accessKey": `SCWYYYYYYYYYYYYYYYYY`, "ScalewaySDConfig.projectID": uuidB,
	// The workload's own tests go through a pod's settings.
	"MetricsSpec.pod": `{nodeSelector: {a: b}}`, "LogsSpec.pod": `{nodeSelector: {a: b}}`,

	"LogsClient.url": twoURLs, "LogsClient.timeout": durations, "batchWait": durations, "minPeriod": durations, "maxPeriod": durations,
	"syncPeriod": durations, "LogsInstanceSpec.additionalScrapeConfigs": `{name: s, key: files}`, "PipelineStage": `{cri: {}}`,
}

// seeds are what a type needs to be valid, and for its other fields to matter.
var seeds = map[string]string{
	"ServiceMonitorSpec": `endpoints: [{}]`, "PodMonitorSpec": `podMetricsEndpoints: [{}]`,
	"ProbeSpec": `prober: {url: p}, targets: {staticConfig: {static: [t]}}`, "ProberSpec": `url: p`, "ProbeParam": `name: p, values: [v]`,
	"RelabelConfig": `targetLabel: t`, "OAuth2": `clientId: {secret: ` + secretA + `}, clientSecret: ` + secretA + `, tokenUrl: "http://t"`,

	"metricsSide": `metrics: {instanceSelector: {}}`, "MetricsSpec": `instanceSelector: {}`, "APIServer": `host: h`,
	"MetricsInstanceSpec": selectsAll, "RemoteWrite": `url: "http://store"`, "MonitorReference": `namespace: home`,
	"ScrapeClass": `name: c, default: true, fallbackScrapeProtocol: PrometheusText1.0.0`,

	"logsSide": `logs: {instanceSelector: {}}`, "LogsSpec": `instanceSelector: {}, clients: [{url: "http://store"}]`,
	"LogsInstanceSpec": `podLogsSelector: {}`, "LogsClient": `url: "http://store"`,

	"FileSDConfig": `files: [f.json]`, "HTTPSDConfig": `url: "http://u"`, "ConsulSDConfig": `server: s`, "DNSSDConfig": `names: [h], port: 1`,
	"KubernetesSDConfig": `role: Endpoints, apiServer: "http://k"`, "K8SSelectorConfig": `role: Endpoints, label: l`, "Filter": `name: f, values: [v]`,
	"AzureSDConfig": `subscriptionID: s, tenantID: t, clientID: c, clientSecret: ` + secretA, "GCESDConfig": `project: p, zone: z`,
	"OpenStackSDConfig": `role: Instance, region: r`, "KumaSDConfig": `server: "http://s"`, "EurekaSDConfig": `server: "http://s"`,
	"DockerSDConfig": `host: h`, "DockerSwarmSDConfig": `host: h, role: Nodes`, "HetznerSDConfig": `role: Hcloud`, "NomadSDConfig": `server: "http://s"`,
	"PuppetDBSDConfig": `url: "http://u", query: q`, "IonosSDConfig": `datacenterID: d`,
	"OVHCloudSDConfig": `applicationKey: k, service: VPS, applicationSecret: ` + secretA + `, consumerKey: ` + secretA,
	"ScalewaySDConfig": `role: Instance, accessKey: SCWXXXXXXXXXXXXXXXXX, projectID: ` + uuidA + `, secretKey: ` + secretA,
}

// companions are what one field needs beside it: by "Type.field" or by field.
var companions = map[string]string{
	"cert": `keySecret: {name: s, key: key}`, "keySecret": `cert: {secret: {name: s, key: cert}}`, "certFile": `keyFile: f`, "keyFile": `certFile: f`,
	"noProxy": proxy, "proxyConnectHeader": proxy, "SigV4.accessKey": `secretKey: ` + secretA, "SigV4.secretKey": `accessKey: ` + secretA,
	"excludedFromEnforcement": `enforcedNamespaceLabel: l`, "allowTenantAddresses": `remoteWrite: [{url: "http://store", tenantRouting: {}}]`,
	"KubernetesSDConfig.namespaces": `apiServer: null`,
}
