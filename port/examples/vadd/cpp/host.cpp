// A C++ host for the Go kernel in the folder above:
//
//	gokern generate -c out ..
//	g++ -Iout host.cpp out/vadd.c -lOpenCL -o host
#include <cstdio>
#include <cstdlib>

#include "vadd.h"

static void check(cl_int status, const char *what) {
	if (status != CL_SUCCESS) {
		fprintf(stderr, "error %d: %s\n", status, what);
		exit(1);
	}
}

int main() {
	cl_platform_id platform;
	cl_device_id device;
	cl_int status;
	check(clGetPlatformIDs(1, &platform, nullptr), "finding a platform");
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "finding a device");
	cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
	check(status, "making a context");
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
	check(status, "making a queue");

	vadd_Float4 v = {1, 2, 3, 4};
	cl_mem buffers[3];
	for (cl_mem &buffer : buffers) {
		buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof v, &v, &status);
		check(status, "making a buffer");
	}

	vadd_program *program;
	status = vadd_load(context, device, &program);
	if (status == CL_SUCCESS)
		status = vadd_Add(program, queue, gokern_single(), buffers[0], buffers[1], buffers[2]);
	check(status, vadd_error(program));
	check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof v, &v, 0, nullptr, nullptr), "reading the sum");
	printf("%g,%g,%g,%g\n", v.X, v.Y, v.Z, v.W);

	vadd_release(program);
	for (cl_mem buffer : buffers)
		clReleaseMemObject(buffer);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
}
