package provider

import (
	"context"
	"maps"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"ajar/client"
)

// specResource is a resource whose attributes are keys of the fleet file.
type specResource struct {
	connected
	kind
	// noun follows ajar_ in the resource's type.
	noun, doc string
	fields    []field
	// own are the attributes that are no keys. The one called idName has what the API knows it by.
	own    map[string]schema.Attribute
	idName string
}

// kind is what differs between fleets, destinations and pages. A file is in JSON.
// If add or replace fails half-way, it returns the id that the thing now has beside its error.
type kind interface {
	// validate finds the mistakes that need no server.
	validate(id string, file []byte) error
	add(ctx context.Context, api *client.Client, id string, file []byte) (stored, error)
	read(ctx context.Context, api *client.Client, id, knownVersion string) (stored, error)
	// replace expects no version: renaming or removing a fleet changes those of the things that name it.
	replace(ctx context.Context, api *client.Client, priorID, id string, file []byte) (stored, error)
	remove(ctx context.Context, api *client.Client, id string) (warning string, err error)
	// find returns the id of what an import asks for.
	find(ctx context.Context, api *client.Client, wanted string) (id, warning string, err error)
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
} = (*specResource)(nil)

func (r *specResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + r.noun
}

func (r *specResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{MarkdownDescription: r.doc, Attributes: attributesOf(r.fields)}
	maps.Copy(resp.Schema.Attributes, r.own)
}

func (r *specResource) idOf(v tftypes.Value) string { return as[string](members(v)[r.idName]) }

// ValidateConfig passes over a resource that has unknown values. Terraform asks again as they become known.
func (r *specResource) ValidateConfig(
	_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	typed := req.Config.Raw
	if !typed.IsFullyKnown() {
		return
	}
	if err := r.validate(r.idOf(typed), toFile(typed, r.fields)); err != nil {
		resp.Diagnostics.AddError("Invalid "+r.noun, describe(err))
	}
}

func (r *specResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	planned := req.Plan.Raw
	s, err := r.add(ctx, r.api, r.idOf(planned), toFile(planned, r.fields))
	if s.id != "" {
		resp.State.Raw = r.completed(planned, s)
		resp.Diagnostics.Append(s.baseline().save(ctx, resp.Private)...)
	}
	if client.IsRefusal(err, http.StatusPreconditionFailed) {
		err = advised(err, "To manage it here, import it.")
	}
	report(&resp.Diagnostics, "add the "+r.noun, err)
}

func (r *specResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	before, problems := loadBaseline(ctx, req.Private)
	resp.Diagnostics.Append(problems...)
	s, err := r.read(ctx, r.api, r.idOf(req.State.Raw), before.Version)
	switch {
	case client.IsRefusal(err, http.StatusNotFound):
		resp.State.RemoveResource(ctx)
	case err != nil:
		report(&resp.Diagnostics, "read the "+r.noun, err)
	default:
		attributes := s.refreshed(req.State.Raw, r.fields, before)
		attributes[r.idName] = textOrNull(s.id)
		for name, text := range s.computed {
			attributes[name] = textOrNull(text)
		}
		resp.State.Raw = tftypes.NewValue(req.State.Raw.Type(), attributes)
		now := s.baseline()
		now.Imported = before.Imported || before.Digests == nil
		resp.Diagnostics.Append(now.save(ctx, resp.Private)...)
	}
}

func (r *specResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	planned := req.Plan.Raw
	s, err := r.replace(ctx, r.api, r.idOf(req.State.Raw), r.idOf(planned), toFile(planned, r.fields))
	switch {
	case err == nil:
		resp.State.Raw = r.completed(planned, s)
		resp.Diagnostics.Append(s.baseline().save(ctx, resp.Private)...)
	case s.id != "":
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(r.idName), s.id)...)
	}
	report(&resp.Diagnostics, "change the "+r.noun, err)
}

// completed returns a plan with the attributes that it left to the server.
func (r *specResource) completed(planned tftypes.Value, s stored) tftypes.Value {
	attributes := maps.Clone(members(planned))
	attributes[r.idName] = textOrNull(s.id)
	for name, value := range attributes {
		if !value.IsKnown() {
			attributes[name] = textOrNull(s.computed[name])
		}
	}
	return tftypes.NewValue(planned.Type(), attributes)
}

func (r *specResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	warning, err := r.remove(ctx, r.api, r.idOf(req.State.Raw))
	if !client.IsRefusal(err, http.StatusNotFound) {
		report(&resp.Diagnostics, "remove the "+r.noun, err)
	}
	warn(&resp.Diagnostics, "The "+r.noun+" is still there", warning)
}

func (r *specResource) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	id, warning, err := r.find(ctx, r.api, req.ID)
	report(&resp.Diagnostics, "import the "+r.noun, err)
	warn(&resp.Diagnostics, "A file has this "+r.noun+" too", warning)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(r.idName), id)...)
}

func textOrNull(text string) tftypes.Value {
	if text == "" {
		return tftypes.NewValue(tftypes.String, nil)
	}
	return tftypes.NewValue(tftypes.String, text)
}
