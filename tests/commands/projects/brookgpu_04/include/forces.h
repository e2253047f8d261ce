// Written by hand, under the name that Brook+ gives its generated header.
#define OWN_HEADER 1
void pull(const float, ::brook::stream, ::brook::stream, ::brook::stream);
void damp(const float, ::brook::stream, ::brook::stream);
void total(::brook::stream, float3&);
