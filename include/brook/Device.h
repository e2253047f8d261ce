// Brook+'s choice of device.
#ifndef BROOK_DEVICE_H
#define BROOK_DEVICE_H

namespace brook {

class Device {
public:
    Device(const char* type, const char* name) : type_(type), name_(name) {}

    /// "cal" or "cpu".
    const char* getType() const { return type_; }
    /// The graphics interfaces that it can share streams with: none.
    const char* getBindings() const { return ""; }
    /// As BRT_RUNTIME spells it.
    const char* getName() const { return name_; }

private:
    const char* type_;
    const char* name_;
};

/// The devices of type "all", "cal" or "cpu", in an array that the library owns. "cal" stands for
/// the GPUs, or else for the device that BRT_RUNTIME chooses.
Device* getDevices(const char* type, unsigned* count);
/// Makes the first of `devices` this thread's device. Returns the one that it replaces.
Device* useDevices(Device* devices, unsigned count, unsigned* old_count);

}  // namespace brook

#endif
