package remote

// TenantRouting sends each series to the tenant that one of its labels names.
type TenantRouting struct {
	// Label is read after write relabelling. Empty turns routing off.
	Label string
	// Header carries the tenant. Empty means X-Scope-OrgID.
	Header string
}
